import type { Undo } from '../../host/api.ts';
import type { Environment } from '../processes/api.ts';
export interface SandboxStatus {
    /** `external`: the user has declared that a container is the boundary. */
    state: 'ready' | 'external' | 'unavailable';
    /** The backend in use, or the one that failed. */
    backend?: string;
    /** Why there is no sandbox, as a sentence. */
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
    /** Links to make, each with its target, where a backend has a root folder of its own. */
    links?: Record<string, string>;
    /** The ports of the loopback that commands may connect to, the proxy's among them. */
    ports: number[];
}
export interface SandboxBackend {
    name: string;
    /** It gives commands a loopback of their own. dscode then relays `ports` through Unix sockets in a writable folder. */
    privateLoopback?: boolean;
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
export interface Sandbox {
    /** The latest one whose probe passes is used. */
    addBackend(backend: SandboxBackend): Undo;
    /** Probes the backends anew. */
    status(): Promise<SandboxStatus>;
}
declare module '../../host/api.ts' {
    interface Services {
        sandbox: Sandbox;
    }
}
