export type Scope = 'project' | 'user';
export interface Address {
    scope: Scope;
    name: string;
}
export interface Version {
    version: number;
    /** Null for a deletion. */
    content: string | null;
    /** Null if the user wrote it. */
    sessionId: string | null;
    writtenAt: number;
}
/** A note, with its latest version. */
export interface Note extends Address, Version {
    expiresAt: number;
}
/** The notes of the Host's project, and the user's own. */
export interface Notes {
    /** The most recently used first. Expired and deleted notes come only with `all`. */
    list(options?: {
        scope?: Scope;
        all?: boolean;
    }): Note[];
    /** In any state. Without a scope, an active note comes first, and then the project's. */
    find(options: {
        name: string;
        scope?: Scope;
    }): Note | undefined;
    /** Newest first. */
    history(address: Address): Version[];
    /** Adds a version, and returns its number. */
    save(address: Address, version: Pick<Version, 'content' | 'sessionId'>): number;
    /** Erases a note with all its versions. */
    purge(address: Address): void;
}
declare module '../../host/api.ts' {
    interface Services {
        memory: Notes;
    }
}
