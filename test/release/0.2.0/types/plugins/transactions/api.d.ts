import type { EventType, Session, SessionEvent } from '../sessions/api.ts';
export interface FileChange {
    /** Absolute, with no link on the way to it. */
    path: string;
    /** What the file is to hold. Without it, the file is deleted. */
    content?: () => Buffer;
    /** The content is the target of a symbolic link. */
    isLink?: boolean;
    /** By default a file keeps its mode, and a new one gets the usual. */
    mode?: number | undefined;
    /** Changes only that part of the mode. */
    isExecutable?: boolean;
    /** The file's other hard links get the content too. */
    keepsHardLinks?: boolean;
}
export type NewEvent = {
    [Type in EventType]: Pick<SessionEvent<Type>, 'type' | 'actor' | 'data'>;
}[EventType];
export interface Commit {
    /** For messages, such as `a rewind`. */
    what: string;
    changes: readonly FileChange[];
    /** Folders below this one go with their last file. */
    tidyBelow?: string;
    /** Ties the files to a log: they stay changed if, and only if, the last of these events is stored. */
    record?: {
        session: Session;
        events: readonly NewEvent[];
    };
}
export interface Transaction {
    /** The commit is refused if one of these files is changed from now on. Call it before reading them. */
    watch(paths: readonly string[]): void;
    /**
     * Makes all the changes, or throws and makes none. It is synchronous, so nothing else in this Host sees them half
     * made. If the Host dies meanwhile, the next one to start takes them back.
     */
    commit(commit: Commit): void;
}
/** Experimental: the one way in which dscode changes the user's files. */
export interface Transactions {
    begin(): Promise<Transaction>;
}
declare module '../../host/api.ts' {
    interface Services {
        transactions: Transactions;
    }
}
