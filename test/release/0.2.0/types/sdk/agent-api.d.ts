import type { Plugin } from '../host/api.ts';
import type { Answer, Approval } from '../plugins/approvals/api.ts';
import type { ExecRecord, ResultRecord } from '../plugins/exec/api.ts';
import type { AskedQuestion } from '../plugins/questions/api.ts';
import type { SettingChanges } from '../plugins/sessions/api.ts';
/** One entry of an overlay, as YAML would give it: `{ id, config }`, or `{ insert: [...] }`. */
export type OverlayEntry = Record<string, unknown>;
/** Any plugin, whichever services it names. `definePlugin` of `dscode/plugin` checks those, and types its config. */
export type PluginObject = Omit<Plugin, 'setup'> & {
    setup(context: Parameters<Plugin['setup']>[0], config: unknown): unknown;
};
export interface PluginRow {
    plugin: PluginObject;
    /** By default the plugin's `name`, or else `plugin-1`, `plugin-2` and so on. */
    id?: string;
    config?: Record<string, unknown>;
}
export interface AgentOptions {
    /** The project. By default the resumed session's, or else the current folder. */
    cwd?: string;
    /** dscode's own folder. By default `$DSCODE_HOME`, or else `~/.dscode`. */
    home?: string;
    /** Like `--trust`. Without it, a folder that was never trusted is read-only. */
    trust?: boolean;
    /** Like `--no-project-code`. */
    withoutProjectCode?: boolean;
    /** Overlay files, as for `--patch`, and single entries. They apply in order. */
    patches?: readonly (string | OverlayEntry)[];
    plugins?: readonly (PluginObject | PluginRow)[];
    /** The id of a session to go on with. */
    resume?: string;
    /** Stored with the session, such as `model` and `permission`. */
    settings?: SettingChanges;
    /** Settings that hold only until `close`, such as full access. */
    overrides?: SettingChanges;
    /** `true` allows it once. Without this, or if it throws, the answer is no. */
    onApproval?(approval: Approval): boolean | Answer | Promise<boolean | Answer>;
}
export interface RunOptions {
    /** A message or a slash command. */
    prompt: string;
    /** Gets each record of `exec --json`, the result last. If it throws, the run stops and rejects with that error. */
    onEvent?(record: ExecRecord): unknown;
    /** Stops the run, whose result then says `aborted`. */
    signal?: AbortSignal;
}
export interface EmbeddedAgent {
    /** Works until the model has finished. Failure is a result, with its `reason`. Call it again to go on. */
    run(options: RunOptions): Promise<ResultRecord>;
    /** Stops any run, and ends every process and handle of this agent. */
    close(): Promise<void>;
}
export {}
