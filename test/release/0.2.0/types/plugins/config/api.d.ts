import type { SyncWaterfallHook } from 'tapable';
/** A place in a row's config. The empty path is the whole of it. */
export interface ConfigKey {
    row: string;
    path: readonly string[];
}
/** An undefined value removes the key. Any other replaces it whole. */
export type ConfigChange = ConfigKey & {
    value: unknown;
};
/**
 * Edits the user's overlay: atomically, under a lock, keeping comments. Hosts that are running see no change.
 * A change that a built-in row's schema refuses throws, and nothing is written. No third-party code is ever run.
 */
export interface UserConfig {
    readonly file: string;
    readonly hooks: {
        /** Lets a plugin add the changes that must go with those asked for. */
        change: SyncWaterfallHook<[ConfigChange[]]>;
    };
    /** What is saved. With `defaults`, a built-in row's own default stands in for what is not. */
    get(key: ConfigKey & {
        defaults?: boolean;
    }): Promise<unknown>;
    set(change: ConfigChange): Promise<void>;
    /** All or none. */
    setAll(changes: readonly ConfigChange[]): Promise<void>;
    /** Removes all that the overlay says of a row, so a built-in one returns to its defaults. */
    removeRow(options: {
        id: string;
    }): Promise<void>;
}
declare module '../../host/api.ts' {
    interface Services {
        config: UserConfig;
    }
}
