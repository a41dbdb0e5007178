import type { Undo } from '../../host/api.ts'
import type { Session } from '../sessions/api.ts'

export interface CommandInfo {
  /** Without the slash. */
  name: string
  description: string
  /** How to write its arguments, such as `[focus]`. */
  usage?: string
}

export interface CommandResult {
  /** Shown to the user. */
  text?: string
  /** Sent to the model as the user's message. */
  send?: string
}

export interface CommandContext {
  session: Session
  /** What follows the command's name, trimmed. */
  args: string
  signal: AbortSignal
}

export interface SlashCommand extends CommandInfo {
  /** A string is shown to the user. */
  run(context: CommandContext): string | CommandResult | Promise<string | CommandResult>
}

export interface Commands {
  add(command: SlashCommand): Undo
  /** In order of name. */
  list(): CommandInfo[]
  /** Runs a line such as `/compact the tests`. Undefined if it names no command. */
  run(options: { session: Session; line: string; signal: AbortSignal }): Promise<CommandResult | undefined>
}

declare module '../../host/api.ts' {
  interface Services {
    commands: Commands
  }
}
