import type { ClientOptions, SessionClient } from '../agent/api.ts';
export interface RemoteSession extends SessionClient {
    /** Settles when the connection ends: with an error, unless `close` ended it. */
    readonly disconnected: Promise<Error | undefined>;
    /** What the user should hear of how it was opened, such as flags that a running Host could not take. */
    readonly notices: string[];
}
export interface RemoteOpenOptions extends ClientOptions {
    /** Messages that outlived their Host stay waiting. By default they run as the session opens. */
    leaveInbox?: boolean;
    /** A new session stays when its Host exits, even if it never got a message, so that another Host can open it. */
    keepUnused?: boolean;
    /**
     * The command-line flags of a Host that has to be started, such as `--patch FILE`. They make its rows, while
     * the session's choices come from `settings` and `overrides`. They never show in its arguments.
     */
    flags?: readonly string[];
}
/** Reaches sessions that run in other processes. It belongs to no project. */
export interface Hosts {
    /** Joins the Host that owns the session, or else starts a detached one in its workspace. */
    open(options: RemoteOpenOptions): Promise<RemoteSession>;
    /** Joins a session only if some Host is running it. */
    join(options: {
        sessionId: string;
        approver?: boolean;
    }): Promise<RemoteSession | undefined>;
}
declare module '../../host/api.ts' {
    interface Services {
        hosts: Hosts;
    }
}
export {}
