import type { Undo } from '../../host/api.ts';
import type { View } from '../../lib/view.ts';
import type { InputPart } from '../models/api.ts';
import type { Session } from '../sessions/api.ts';
export interface CommandInfo {
    /** Without the slash. */
    name: string;
    description: string;
    /** How to write its arguments, such as `[focus]`. */
    usage?: string;
}
export interface CommandResult {
    /** Shown to the user. */
    text?: string;
    /** Sent to the model as the user's message. */
    send?: string;
    /** A unified diff, shown after the text. */
    diff?: string;
    /** Lets the user pick what comes next, or confirm it. */
    choices?: Choice[];
    /** The id of a session that the client should move to. */
    open?: string;
    /** Text for the composer, which the user may change and send. */
    draft?: string;
}
export interface Choice {
    label: string;
    description?: string;
    /** The slash command that picking it runs. */
    line: string;
    /** It is what holds now. */
    current?: boolean;
}
/** A word that a composer can complete, with its sign, such as `$security-review`. */
export interface Mention {
    word: string;
    description: string;
}
export interface CommandContext {
    session: Session;
    /** What follows the command's name, trimmed. */
    args: string;
    signal: AbortSignal;
}
export interface SlashCommand extends CommandInfo {
    /** Another plugin's command of this name takes its place, where that would otherwise be an error. */
    isFallback?: boolean;
    /** A string is shown to the user. */
    run(context: CommandContext): string | CommandResult | Promise<string | CommandResult>;
}
export interface Commands {
    add(command: SlashCommand): Undo;
    addMentions(source: (session: Session) => Mention[] | Promise<Mention[]>): Undo;
    mentions(session: Session): Promise<Mention[]>;
    /** In order of name. */
    list(): CommandInfo[];
    /** Runs a line such as `/compact the tests`. Undefined if it names no command. */
    run(options: {
        session: Session;
        line: string;
        signal: AbortSignal;
    }): Promise<CommandResult | undefined>;
}
declare module '../../host/api.ts' {
    interface Services {
        commands: Commands;
    }
}
export {}
