import type { AsyncSeriesHook, SyncBailHook, SyncHook } from 'tapable';
import type { Schema } from '../lib/schema.ts';
/** Every service by name. Each plugin's `api.ts` adds its own. */
export interface Services {
}
export type ServiceName = keyof Services;
/** Takes back a registration. Every service method named `add…` returns one. */
export type Undo = () => void;
export interface Exit {
    code: number;
    error?: unknown;
}
export interface RowStatus {
    id: string;
    name: string;
    state: 'running' | 'failed';
    error?: string;
}
/** What every plugin can use of the process that it runs in. */
export interface HostService {
    /** dscode's own folder, `$DSCODE_HOME`. */
    readonly home: string;
    /** The real path of the project that this Host serves. State plugins start before it is known. */
    readonly workspace: string;
    /** The real standard output. Under `exec`, `process.stdout` and `console.log` lead to stderr instead. */
    readonly stdout: {
        write(text: string | Uint8Array): void;
        readonly isTerminal: boolean;
    };
    readonly rows: readonly RowStatus[];
    /** The command-line flags that made its rows, each as `--name=value`. They may hold secrets. */
    readonly flags: readonly string[];
    /** The overlay files that shape this Host, as absolute paths. The user's own is listed even if it does not exist. */
    readonly overlayFiles: readonly string[];
    /** The module file of each third-party row, by row id. Both are complete before any but a state plugin is set up. */
    readonly moduleFiles: ReadonlyMap<string, string>;
    /** Everything given to `warn` so far. */
    readonly warnings: readonly string[];
    readonly hooks: {
        /** Every plugin has started. Front ends begin here. */
        ready: AsyncSeriesHook<[]>;
        warning: SyncHook<[string]>;
        /** The Host is about to stop, and every plugin still works. */
        stopping: AsyncSeriesHook<[Exit]>;
        /** Every plugin has stopped: the moment for a front end's last words. */
        stopped: SyncHook<[Exit]>;
    };
    /** Tells the user of something that belongs to no session. */
    warn(text: string): void;
    /** Stops the Host. The first call decides the exit code. */
    exit(exit: Exit): void;
}
export interface PluginContext {
    host: HostService;
    /** This plugin's row id, and the folder that relative paths in its config start from. */
    row: {
        id: string;
        folder: string;
    };
    /** Registers clean-up, which runs in reverse order when the Host stops or this set-up fails. */
    onDispose(dispose: () => unknown): void;
}
type Provided<Names extends ServiceName> = [Names] extends [never] ? void : Pick<Services, Names>;
export interface Plugin<Needs extends ServiceName = ServiceName, Uses extends ServiceName = ServiceName, Provides extends ServiceName = ServiceName, Config = unknown> {
    name?: string;
    needs?: readonly Needs[];
    /** Services that may be absent. */
    uses?: readonly Uses[];
    /** The services that `setup` returns. */
    provides?: readonly Provides[];
    config?: Schema<Config>;
    setup(context: PluginContext & Pick<Services, Needs> & Partial<Pick<Services, Uses>>, config: Config): NoInfer<Provided<Provides> | Promise<Provided<Provides>>>;
}
export {};
export {}
