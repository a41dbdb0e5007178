/** Each stands for the flag of `dscode loop` with the like name. */
export interface RunOptions {
    testCommand?: string;
    model?: string;
    connection?: string;
    effort?: string;
    permission?: string;
    addDirs?: string[];
    allow?: string[];
    deny?: string[];
    ask?: string[];
    allowHosts?: string[];
    allowPrivateHosts?: string[];
    allowPorts?: number[];
    publishPorts?: number[];
    passEnv?: string[];
    sandbox?: string;
    /** The text of each overlay. */
    patches?: string[];
    timeoutSeconds?: number;
    tokenBudget?: number;
    maxTurns?: number;
    maxSteps?: number;
    maxCost?: number;
}
/** All that a run needs, as plain JSON. */
export interface Job {
    runId: string;
    automationId: string;
    workspace: string;
    prompt: string;
    /** Untrusted data for the model. */
    event?: string;
    options: RunOptions;
}
export interface Outcome {
    status: 'completed' | 'blocked' | 'failed' | 'interrupted';
    detail?: string;
    /** In and out. Left out, they are counted from the session's log. */
    tokens?: number;
}
/** Starts an automation's runs. Replace this row to have them run somewhere else. */
export interface Runner {
    /** Settles once the run has ended, which must be soon after `signal` aborts. A throw makes it a failed run. */
    start(request: {
        job: Job;
        signal: AbortSignal;
        onSession(sessionId: string): void;
    }): Promise<Outcome>;
}
declare module '../../host/api.ts' {
    interface Services {
        runner: Runner;
    }
}
export {}
