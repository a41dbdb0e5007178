import type { SyncHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
/** Who caused an event. A name may follow a colon, as in `plugin:word-count`. */
export type Actor = ActorKind | `${ActorKind}:${string}`;
type ActorKind = 'user' | 'model' | 'sub-agent' | 'reviewer' | 'hook' | 'plugin' | 'automation';
/** The choices of one session. Plugins add theirs, and fall back to their row's config for one that is not set. */
export interface SessionSettings {
}
/** Null returns a setting to its default. */
export type SettingChanges = {
    [Key in keyof SessionSettings]?: SessionSettings[Key] | null;
};
/** The data of each type of stored event. Plugins add theirs, and readers skip the types that they don't know. */
export interface EventData {
    session: {
        workspace: string;
        parentId?: string;
    };
    settings: {
        changes: SettingChanges;
    };
    /** For the user; the model never sees it. */
    notice: {
        text: string;
    };
}
/** The data of each type of live event, which clients see as it happens and which is never stored. */
export interface LiveData {
    /** The last thing that a session publishes. */
    closed: Record<string, never>;
}
export type EventType = keyof EventData;
export type SessionEvent<Type extends EventType = EventType> = {
    [T in Type]: {
        seq: number;
        time: number;
        actor: Actor;
        type: T;
        data: EventData[T];
        hash: string;
    };
}[Type];
export type LiveEvent = {
    [T in keyof LiveData]: {
        seq?: undefined;
        type: T;
        data: LiveData[T];
    };
}[keyof LiveData];
export interface EventQuery<Type extends EventType> {
    /** Only events with a higher sequence number. */
    after?: number;
    /** Only events with a lower sequence number. */
    before?: number;
    types?: readonly Type[];
}
/** A damaged event is skipped, with a warning. */
export interface SessionLog {
    /** Oldest first. Reads a page at a time, so a log of any length is safe to walk. */
    events<Type extends EventType = EventType>(query?: EventQuery<Type>): Iterable<SessionEvent<Type>>;
    last<Type extends EventType>(query: {
        type: Type;
        before?: number;
    }): SessionEvent<Type> | undefined;
    /** The last `limit` events before a position, oldest first. */
    tail(query: {
        before?: number;
        limit: number;
        except?: readonly EventType[];
    }): SessionEvent[];
}
export interface SessionInfo {
    id: string;
    workspace: string;
    parentId?: string;
    settings: SessionSettings;
    createdAt: number;
    updatedAt: number;
    /** The sequence number of its latest event. */
    position: number;
}
/** A session that this Host owns. */
export interface Session extends SessionLog {
    readonly id: string;
    /** The real path that its tools work in: the stored workspace, unless this run overrides it. */
    readonly cwd: string;
    /** The parent of a child session, while this Host has both open. */
    readonly parent: Session | undefined;
    /** The stored settings, with this run's overrides on top. */
    readonly settings: Readonly<SessionSettings>;
    readonly position: number;
    readonly closed: boolean;
    /** Commits the event, then tells subscribers. */
    append<Type extends EventType>(event: {
        type: Type;
        actor: Actor;
        data: EventData[Type];
    }): SessionEvent<Type>;
    /** Shorthand for a `notice` event. */
    notify(notice: {
        text: string;
        actor: Actor;
    }): void;
    /** Stores changes to the settings. They replace any override of the same keys. */
    configure(change: {
        changes: SettingChanges;
        actor: Actor;
    }): void;
    /** Changes settings until the session closes, without storing them. */
    override(changes: SettingChanges): void;
    publish(event: LiveEvent): void;
    subscribe(listener: (event: SessionEvent | LiveEvent) => void): Undo;
    /** Gives up ownership. Sessions that the agent opened are closed through the agent. */
    close(): void;
}
export interface Verification {
    /** How many events are intact, counted from the first. */
    events: number;
    /** The hash of the last of those. */
    head: string;
    /** The first event that is not as it was written. */
    fault?: {
        seq: number;
        problem: 'altered' | 'missing';
    };
}
export interface Sessions {
    readonly hooks: {
        /** Fires inside the transaction that stores an event, for tables that must always agree with the log. */
        commit: SyncHook<[SessionEvent, Session]>;
        /** Every event that this Host stores, after its commit. */
        event: SyncHook<[SessionEvent, Session]>;
    };
    create(options: {
        workspace: string;
        parent?: Session;
        actor?: Actor;
    }): Session;
    /** Takes ownership. Throws, with exit code 3, while a living Host owns the session. */
    claim(options: {
        id: string;
        cwd?: string;
    }): Session;
    /** By id or unique prefix. Throws if there is none. */
    find(id: string): SessionInfo;
    /** The workspace's most recently used top-level session. One that never had a message comes last. */
    latest(workspace: string): SessionInfo | undefined;
    /** The sessions, of any workspace, that a Host has claimed, or that have stored an event since a time. */
    active(since: number): SessionInfo[];
    /** Reads any session's log, without owning it. */
    log(id: string): SessionLog;
    /** The id of the living Host that owns it. */
    owner(id: string): string | undefined;
    /** Recomputes the hash chain of any session. */
    verify(id: string): Verification;
}
declare module '../../host/api.ts' {
    interface Services {
        sessions: Sessions;
    }
}
export {};
export {}
