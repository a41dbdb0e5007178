import type { AsyncSeriesBailHook, AsyncSeriesHook } from 'tapable';
import type { Usage } from '../models/api.ts';
export interface SessionSummary {
    id: string;
    /** Empty until it has a prompt or is renamed. */
    title: string;
    workspace: string;
    parentId?: string;
    createdAt: number;
    updatedAt: number;
    archived: boolean;
    /** `waiting`: for an approval. `open`: a living Host owns it, and it has nothing to do. */
    state: 'working' | 'waiting' | 'open' | 'closed';
}
export interface ListOptions {
    /** Without it, every project's. */
    workspace?: string;
    search?: string;
    /** Lists the archived sessions in place of the others. */
    archived?: boolean;
    limit?: number;
    offset?: number;
}
/** Looks after stored sessions, whichever Host owns them. */
export interface History {
    readonly hooks: {
        /** Return a reason to refuse. It is heard only where the plugin runs; a `hold` counts everywhere. */
        delete: AsyncSeriesBailHook<[SessionSummary], string | undefined>;
        /** For the session and for each of its children, once they are gone. */
        deleted: AsyncSeriesHook<[SessionSummary]>;
    };
    /** Top-level sessions, the most recently used first. Closed ones with no title or message are left out. */
    list(options?: ListOptions): Promise<SessionSummary[]>;
    /** By id or unique prefix. */
    get(id: string): Promise<SessionSummary>;
    /** The most recently used first. */
    workspaces(): Promise<string[]>;
    /** Of every request made for the session and its children. */
    usage(id: string): Promise<Usage>;
    rename(options: {
        id: string;
        title: string;
    }): Promise<void>;
    archive(options: {
        id: string;
        archived: boolean;
    }): Promise<void>;
    /** A new session with the same conversation and settings. */
    fork(options: {
        id: string;
    }): Promise<SessionSummary>;
    /** Needs the exact id. Throws, with the reason, if the session must stay. */
    delete(options: {
        id: string;
    }): Promise<void>;
    /** Keeps a session from being deleted, by any process, until the same key is released. */
    hold(options: {
        id: string;
        key: string;
        reason: string;
    }): void;
    release(options: {
        id: string;
        key: string;
    }): void;
}
declare module '../sessions/api.ts' {
    interface EventData {
        /** The events that follow were copied from another session, up to this position of its log. */
        fork: {
            sessionId: string;
            position: number;
        };
    }
}
declare module '../agent/api.ts' {
    interface SessionFacts {
        title?: string;
    }
}
declare module '../../host/api.ts' {
    interface Services {
        history: History;
    }
}
export {}
