import type { PromptFiles } from '../../lib/prompt-file.ts';
/** A file that the project supplies, which runs code and is not as it was pinned, or whose text is unreviewed. */
export interface PinChange {
    /** Relative to the workspace. */
    path: string;
    /** From the pinned text to the present one. */
    diff: string;
    /** Names the present content, so that only what was shown is confirmed. */
    hash: string;
    /** It appeared while a sandboxed command could write, so only the user's own yes accepts it. */
    isUnreviewed?: boolean;
}
/** Every `workspace` is a real path. */
export interface Trust {
    /** It is recorded, or it is a subfolder or a linked worktree of a repository that is. */
    isTrusted(workspace: string): boolean;
    /** Trusts a workspace. The first time, it also pins what the project supplies, unless that is unreviewed. */
    record(workspace: string): Promise<void>;
    /** `--no-project-code`: until this Host stops, its workspace is trusted for work, and all of its code stays off. */
    trustForWorkOnly(): void;
    /** Forgets the workspace and its pins. False if it was not trusted. */
    remove(workspace: string): boolean;
    list(): {
        workspace: string;
        trustedAt: number;
    }[];
    /** What is unreviewed, or new or changed since it was pinned. In a workspace that is not trusted yet, that is everything. */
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
    /**
     * How a config file of the Host's workspace stands against its pin, with no word to the user. Undefined if it has no
     * pin, or no code may load. `areScriptsPinned` is about the folder of scripts beside it.
     */
    pinOf?(options: {
        path: string;
    }): {
        text: string;
        areScriptsPinned: boolean;
    } | undefined;
    /** The files that the overlay of a workspace would load as code, as absolute paths. */
    suppliedFiles?(workspace: string): Promise<string[]>;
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
/** A file whose present text, or absence, came about while a sandboxed command could write it. */
export interface UnreviewedText {
    /** Absolute. */
    file: string;
    /** Names the present content, so that only what was shown is accepted. */
    hash: string;
    isDeleted: boolean;
}
export interface WatchedFolder {
    root: string;
    /** The agent files and folders under it, if the caller has just searched for them. */
    found?: readonly string[] | undefined;
    /** Other files and folders to review, such as a folder of git hooks. */
    alsoWatched: string[];
    /** What commands can neither read nor write. It may hold secrets, so no copy is made. */
    hidden: string[];
}
/** For the sandbox, which knows when commands can write. */
export interface TextWatch {
    /** Records what has changed since the last check. False if nothing has. */
    check(folder: WatchedFolder): boolean;
    /** Says, right after a check, whether a sandboxed process can write the folder from now on. */
    expose(root: string, isExposed: boolean): void;
    /** Lets other Hosts know of the folders that are no longer exposed. */
    rest(): void;
    /** Until the returned function is called, changes at these paths have the user's approval. */
    approve(paths: readonly string[]): () => void;
}
/** For whoever tells the user of unreviewed texts, and takes their answers. */
export interface TextReviewer {
    readonly watch: TextWatch;
    /** As `TextReview.pending`, but as of the last check. */
    pending(folder: string): UnreviewedText[];
    /** From the accepted text to the present one. */
    diff(text: UnreviewedText, workspace: string): Promise<string>;
    /** A file that has changed again stays unreviewed. */
    accept(texts: UnreviewedText[]): void;
    /** Whether it gives another program a command to run, no commit holds it, and the user has not let it stay. */
    needsAnswer(text: UnreviewedText, hookFolders: string[]): boolean;
    /** Lets it stay on disk, unreviewed. */
    keep(text: UnreviewedText): void;
    /** Puts the accepted text in its place, and returns where it now lies. */
    setAside(text: UnreviewedText): string;
}
/** Keeps what commands wrote from governing later turns. Experimental: it may change in any release. */
export interface TextReview {
    /** The files to obey in and around a folder: those on disk, with accepted texts in the place of unreviewed ones. */
    acceptedFiles(folder: string): Promise<PromptFiles>;
    /** What is unreviewed in a folder, and in the rest of its working tree. */
    pending(folder: string): Promise<UnreviewedText[]>;
    reviewer(): Promise<TextReviewer>;
}
declare module '../../host/api.ts' {
    interface Services {
        trust: Trust;
        textReview: TextReview;
    }
}
export {}
