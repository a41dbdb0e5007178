import type { Undo } from '../../host/api.ts';
import type { Resolve } from '../../lib/dial.ts';
import type { Environment } from '../processes/api.ts';
import type { Session } from '../sessions/api.ts';
export interface SandboxStatus {
    /** `external`: the user has declared that a container is the boundary. */
    state: 'ready' | 'external' | 'unavailable';
    /** The backend in use, or the one that failed. */
    backend?: string;
    /** Why there is no sandbox, or why it cannot start in this workspace, as a sentence. */
    problem?: string;
    /** What mends it, as a sentence. */
    remedy?: string;
}
/** What one sandbox allows. Paths are real and absolute, each covers all under it, and the deeper one decides. */
export interface Confinement {
    readable: string[];
    writable: string[];
    hidden: string[];
    /** They win over everything. What they match at the moment is in `hidden` too. */
    hiddenGlobs: string[];
    /** Never writable. They need not exist. */
    protected: string[];
    /** Never writable, at any depth. What bears such a name at the moment is in `protected` too. */
    protectedNames: string[];
    /** A writable folder of the session's own, to serve as the temporary one. */
    temporary: string;
    /** A writable folder for package caches. */
    cache: string;
    /** Links to make, where a backend has a root folder of its own. One to a writable folder may cover a readable one. */
    links?: Record<string, string>;
    /** The ports of the loopback that commands may connect to, the proxy's among them. */
    ports: number[];
}
export interface SandboxBackend {
    name: string;
    /** It gives commands a loopback of their own. dscode then relays `ports` through Unix sockets in a writable folder. */
    privateLoopback?: boolean;
    /** It shows the session's temporary folder as /tmp. The file tools then do too. */
    privateTmp?: boolean;
    /** It refuses to create what is protected. Otherwise dscode checks for that around each command. */
    protectsMissingPaths?: boolean;
    /** Tries it for real, and returns nothing if it works. With `fresh`, no remembered answer will do. */
    probe(options: {
        fresh: boolean;
    }): Promise<{
        problem: string;
        remedy: string;
    } | undefined>;
    /**
     * The command line that runs `argv` confined, with descriptor 3 passed on, and what to add to each command's
     * environment. `argv` is the supervisor, which then starts every command of the session.
     */
    wrap(options: {
        argv: string[];
        confinement: Confinement;
    }): Wrapped | Promise<Wrapped>;
}
export interface Wrapped {
    argv: string[];
    env?: Environment;
}
/** How a session's commands see the disk. */
export interface PathView {
    /** Where on this machine an absolute path leads, with its links followed as they would be in the sandbox. */
    realPath(path: string): string;
    /** What commands call a real path. */
    nameOf(path: string): string;
}
export interface Sandbox {
    /** The latest one whose probe passes is used. */
    addBackend(backend: SandboxBackend): Undo;
    /** For a tool that takes paths, so that it shares /tmp with commands. Undefined where they see the machine's own. */
    pathsOf?(session: Session): Promise<PathView | undefined>;
    /** Probes the backends anew. */
    status(): Promise<SandboxStatus>;
}
declare module '../sessions/api.ts' {
    interface EventData {
        /** All the files that are unreviewed from now on, relative to the workspace. */
        'texts.unreviewed': {
            paths: string[];
        };
    }
}
declare module '../../host/api.ts' {
    interface Services {
        /** No built-in row provides it. A plugin may, to lead `web_fetch` and the sandbox's proxy to a private mirror. */
        resolver: {
            resolve: Resolve;
        };
        sandbox: Sandbox;
    }
}
export {}
