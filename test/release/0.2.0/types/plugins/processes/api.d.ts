import type { Readable, Writable } from 'node:stream';
import type { SyncWaterfallHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
import type { Session } from '../sessions/api.ts';
export type Environment = Record<string, string>;
export interface ProcessRequest {
    argv: readonly string[];
    cwd: string;
    /** The whole environment. By default, `processes.environment()`. */
    env?: Environment;
    /** `sandbox`: confined by the session's sandbox, where there is one. `host`: with the user's own rights. */
    policy: 'sandbox' | 'host';
    /** Its process group ends when this session closes. */
    session?: Session;
    /** Aborting ends its whole process group, even after the first process has exited. */
    signal?: AbortSignal;
    /** Closed, unless this is `pipe`. */
    stdin?: 'pipe';
    /** With `stdin: 'pipe'`, all that it reads. A launcher may deliver this itself, and then returns no `stdin`. */
    input?: string;
    /** Lets it open `/dev/stdout` by name, as shell scripts do. On Linux that takes a real pipe (`lib/pipe-pool.ts`). */
    reopenableStdout?: boolean;
    /** It has no effect before its input comes, so a launcher may start the next one like it ahead of time. */
    waitsForStdin?: boolean;
    /** Gives it a sandbox to itself, where the session's commands cannot read its variables or memory. */
    isolated?: boolean;
    /** What a question about it shows, in place of `argv`. */
    label?: string;
}
export interface ProcessExit {
    code: number | null;
    signal: string | null;
    /** Why dscode ended it, if it passed one of the `Caps`: a clause that names the cap. */
    overCap?: string;
}
/** What one process may use, with all that it starts. */
export interface Caps {
    maxMemoryMb: number;
    /** Threads count too. */
    maxProcesses: number;
    /** For `ulimit -u` in a shell that starts now, so that the kernel stops what forks faster than it can be counted. */
    forkLimit: number;
}
/** It has no controlling terminal, and outlives neither its signal, its session nor the Host. */
export interface RunningProcess {
    stdin?: Writable;
    stdout: Readable;
    stderr: Readable;
    /** Settles when the first process exits. A child that it left behind may keep the streams open. */
    exited: Promise<ProcessExit>;
    /** From a launcher that wants it capped: a `DSCODE_OWNER_…=NUMBER` in its environment, and in no other start's. */
    mark?: string;
    /** Ends it and all that it started: SIGTERM, then SIGKILL after half a second. Settles when they are gone. */
    kill(): Promise<void>;
}
/** Starts the processes whose policy is `sandbox`. */
export interface Launcher {
    /** Whether it can confine this session's processes. If not, they start on the host. */
    confines(session: Session | undefined): Promise<boolean>;
    /** Must end the process with the request's signal and session, as `processes.start` with the `host` policy does. */
    start(request: ProcessRequest & {
        env: Environment;
    }): Promise<RunningProcess>;
}
export interface Processes {
    readonly hooks: {
        /** Shapes what children inherit. */
        environment: SyncWaterfallHook<[Environment, Session | undefined]>;
    };
    addLauncher(launcher: Launcher): Undo;
    /** What children inherit: the Host's environment, without provider keys. */
    environment(session?: Session): Environment;
    /** Whether a request with the `sandbox` policy would be confined. */
    isSandboxed(session?: Session): Promise<boolean>;
    /** Ends the session's processes that no sandbox confines. */
    endUnconfined(session: Session): Promise<void>;
    /** Undefined where the system gives no means to keep them. */
    caps?(): Promise<Caps | undefined>;
    /** The one way to start a process. Rejects if it cannot be started. */
    start(request: ProcessRequest): Promise<RunningProcess>;
}
declare module '../../host/api.ts' {
    interface Services {
        processes: Processes;
    }
}
export {}
