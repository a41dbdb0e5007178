import type { RunOptions } from '../runner/api.ts';
export type Schedule = {
    kind: 'manual';
} | {
    kind: 'interval';
    seconds: number;
}
/** `timezone` is an IANA name. Left out, it becomes this machine's. */
 | {
    kind: 'cron';
    expression: string;
    timezone?: string;
};
export interface AutomationOptions extends RunOptions {
    /** Tokens in and out, for all the runs that start on one calendar day. */
    dailyTokenBudget?: number;
}
export interface Definition {
    /** Unique among those that are not retired. */
    name: string;
    workspace: string;
    prompt: string;
    schedule: Schedule;
    options?: AutomationOptions;
}
/** Times are milliseconds since 1970. */
export interface Automation extends Required<Definition> {
    id: string;
    status: 'enabled' | 'disabled' | 'retired';
    nextRunAt: number | null;
    createdAt: number;
    updatedAt: number;
    lastRun: Pick<Run, 'id' | 'status' | 'createdAt'> | null;
}
export interface Run {
    id: string;
    automationId: string;
    trigger: 'manual' | 'schedule' | 'event';
    /** All but the first two are final. */
    status: 'queued' | 'running' | 'completed' | 'blocked' | 'failed' | 'interrupted' | 'skipped';
    /** Why it has that status, or the last answer of a completed run. */
    detail: string | null;
    sessionId: string | null;
    requestId: string | null;
    prompt: string;
    tokens: number;
    scheduledFor: number | null;
    createdAt: number;
    startedAt: number | null;
    endedAt: number | null;
}
export interface PageQuery {
    /** 100 by default, and 500 at most. */
    limit?: number;
    offset?: number;
}
export interface Page {
    hasMore: boolean;
    nextOffset: number | null;
}
export interface RunRequest {
    id: string;
    /** The same key gives the same run. */
    requestId?: string;
    /** A payload, which reaches the model as untrusted data. */
    event?: string;
}
export type Changes = Partial<Omit<Definition, 'options'>> & {
    /** Merged by key; null removes one. */
    options?: {
        [Key in keyof AutomationOptions]?: AutomationOptions[Key] | null;
    };
};
/** Every `id` is an automation's id, a unique prefix of it, or its name. All input is validated here. */
export interface Automations {
    create(definition: Definition): Promise<Automation>;
    /** By name. */
    list(query?: PageQuery & {
        workspace?: string;
        retired?: boolean;
    }): Promise<Page & {
        automations: Automation[];
    }>;
    get(id: string): Promise<Automation>;
    update(options: {
        id: string;
        changes: Changes;
    }): Promise<Automation>;
    enable(options: {
        id: string;
        enabled: boolean;
    }): Promise<Automation>;
    /** Retires it, and keeps its runs. */
    delete(options: {
        id: string;
    }): Promise<Automation>;
    /** Runs it from this process, and settles once the run is final. */
    run(request: RunRequest): Promise<Run>;
    /** Leaves a run for the service to start, and returns at once. */
    queue(request: RunRequest): Promise<Run>;
    /** The newest first. */
    runs(query: PageQuery & {
        id: string;
    }): Promise<Page & {
        runs: Run[];
    }>;
}
declare module '../../host/api.ts' {
    interface Services {
        automations: Automations;
    }
}
export {}
