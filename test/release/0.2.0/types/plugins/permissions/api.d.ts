import type { SyncWaterfallHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
import type { Session } from '../sessions/api.ts';
import type { Call } from '../tools/api.ts';
export type Preset = 'read-only' | 'ask' | 'workspace-write' | 'auto-review' | 'danger-full-access';
/** What a session may touch without a question. Paths are real and absolute, and each covers all that is under it. */
export interface PathPolicy {
    /** The workspace and added roots. Empty under `read-only`. */
    writable: string[];
    /** The workspace, added roots, system folders, toolchains, skills and this session's outputs. */
    readable: string[];
    /** Never readable. Where a hidden and a readable path nest, the deeper one decides. */
    hidden: string[];
    /** The user's `denyRead` and added `read` deny rules, as absolute globs. They win over everything. */
    hiddenGlobs: string[];
    /** Inside a writable root, yet writing or creating one asks, and to commands it is read-only. They need not exist. */
    protected: string[];
    /** Names that are protected at any depth. Those of agent files, such as `AGENTS.md`, are as `reviewed` paths. */
    protectedNames: string[];
    /** The user's `write` deny rules, as absolute globs. To commands, what they match is read-only. */
    protectedGlobs?: string[];
    /** Plainly writing one asks. To commands they are ordinary files, whose changes wait for the user's review. */
    reviewed?: string[];
    /** The same, for the folders among the tracked files that git takes hooks from. */
    gitHooks?: string[];
    /** The session's temporary folder. Tools use it as they do the workspace, and nothing in it is protected. */
    scratch?: string | undefined;
}
export interface HostRequest {
    session: Session;
    host: string;
    /** The command that wants it, for the question. */
    command?: string;
    signal: AbortSignal;
}
/** `isInstruction`: the file is one that the model is to follow, which a project's own rules do not hide. */
interface HidingOptions {
    isInstruction?: boolean;
}
export interface Permissions {
    readonly hooks: {
        /** Lets a plugin add readable or protected paths. */
        paths: SyncWaterfallHook<[PathPolicy, Session | undefined]>;
        /**
         * Lets a plugin add allow rules, written as for `--allow`, where the user's own config asks for them. Like any
         * allow rule, they yield to deny rules, guards and `read-only`.
         */
        allow: SyncWaterfallHook<[string[], Session]>;
    };
    /** The preset in force, once trust and the parent's rights have narrowed it. */
    preset(session?: Session): Preset;
    /** Without a session, for the Host's workspace and the default preset. `alsoIn` counts as added folders. */
    paths(session?: Session, options?: {
        alsoIn?: string[] | undefined;
    }): PathPolicy;
    /** Whether a real path is hidden, or a deny rule forbids reading it. For plugins that show the model a file unasked. */
    hides(options: {
        session: Session;
        path: string;
    } & HidingOptions): Promise<boolean>;
    /** The same test as `hides`, prepared once for many paths. */
    hiddenFrom(session: Session, options?: HidingOptions): Promise<(path: string) => boolean>;
    /** Whether a sandboxed command may reach a host. One not yet granted asks, once however many connections wait. */
    allowHost(request: HostRequest): Promise<boolean>;
    /** The hosts that may have a private address, each spelled as in a URL. */
    privateHosts?(session?: Session): string[];
    /** The protected paths that a call plainly writes. Once it is allowed, the user's yes or a rule covers them. */
    protectedWrites(call: Call): readonly string[];
    /** The names of the variables that this session's children do not get. */
    withheld(session?: Session): string[];
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        permission?: Preset;
        /** These add to the lists in config. A child's own are ignored, apart from `deny` and `ask`. */
        allow?: string[];
        deny?: string[];
        ask?: string[];
        allowHosts?: string[];
        allowPrivateHosts?: string[];
        /** Absolute paths. */
        addDirs?: string[];
        passEnv?: string[];
    }
    interface EventData {
        'permission.granted': {
            rules: string[];
            scope: 'session' | 'project';
        };
        'permission.revoked': {
            rule: string;
        };
        /** What `auto-review` made of a question. */
        'permission.reviewed': {
            tool: string;
            callId?: string;
            decision: 'allow' | 'deny' | 'ask';
            reason: string;
        };
    }
}
declare module '../agent/api.ts' {
    interface SessionFacts {
        permission?: Preset;
    }
}
declare module '../../host/api.ts' {
    interface Services {
        permissions: Permissions;
    }
}
export {};
export {}
