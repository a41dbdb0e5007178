/** A file that the project supplies, which runs code and is not as it was pinned. */
export interface PinChange {
    /** Relative to the workspace. */
    path: string;
    /** From the pinned text to the present one. */
    diff: string;
    /** Names the present content, so that only what was shown is confirmed. */
    hash: string;
}
/** Every `workspace` is a real path. */
export interface Trust {
    isTrusted(workspace: string): boolean;
    /** Trusts a workspace. The first time, it also pins what the project supplies; it never renews a pin. */
    record(workspace: string): Promise<void>;
    /** `--no-project-code`: until this Host stops, its workspace is trusted for work, and all of its code stays off. */
    trustForWorkOnly(): void;
    /** Forgets the workspace and its pins. False if it was not trusted. */
    remove(workspace: string): boolean;
    list(): {
        workspace: string;
        trustedAt: number;
    }[];
    /** What is new or changed since it was pinned. In a workspace that is not trusted yet, that is everything. */
    changes(workspace: string): Promise<PinChange[]>;
    /** After the user's yes: trusts the workspace, and pins what was shown. A file that has changed again stays off. */
    renew(options: {
        workspace: string;
        changes: PinChange[];
    }): void;
    /**
     * The text of a pinned file of the Host's workspace, such as `.mcp.json`: the very bytes that were hashed. Undefined
     * if it is missing or must stay off (untrusted, changed, or `--no-project-code`). The user is told of a change. Any
     * relative path will do: one that dscode does not know is off until the user has confirmed it. A process
     * that serves several projects names the `workspace`.
     */
    projectCode(options: {
        path: string;
        workspace?: string;
    }): string | undefined;
    /** Whether the modules that the project's overlay names, and all that they import, are as pinned. If not, it says so. */
    arePinned(options: {
        modules: string[];
    }): Promise<boolean>;
    /** Pins text that the user has just had dscode write, unless the file had changed since its last pin. */
    pin(options: {
        workspace: string;
        path: string;
        before: string | undefined;
        after: string;
    }): boolean;
}
declare module '../../host/api.ts' {
    interface Services {
        trust: Trust;
    }
}
