import type { } from '../attempts/api.ts';
import type { Goal } from '../goals/api.ts';
import type { Effort, Usage } from '../models/api.ts';
export type Reason = 'completed' | 'error' | 'max-tokens' | 'blocked' | 'timeout' | 'aborted';
export interface SessionRecord {
    type: 'session';
    sessionId: string;
    provider: string;
    model: string;
    /** Null when the provider's own default applies. */
    effort: Effort | null;
    cwd: string;
}
export interface ToolResultRecord {
    type: 'tool_result';
    id: string;
    name: string;
    ok: boolean;
    output: string;
}
export interface DeniedCall {
    id: string;
    name: string;
    arguments: Record<string, unknown>;
    reason: string;
}
export interface ResultRecord {
    type: 'result';
    /** Null after a failed start. */
    sessionId: string | null;
    reason: Reason;
    /** The last assistant text. */
    text: string;
    /** `cacheHitShare` is the part of the input that came from the cache, from 0 to 1. */
    usage: Usage & {
        cacheHitShare: number;
    };
    /** Relative to the workspace, in order of name. */
    changedFiles: string[];
    denied: DeniedCall[];
    /** Files that govern later turns, and whose changes wait for the user's review. Relative to the workspace. */
    unreviewed: string[];
    /** If the session has one. */
    goal?: Goal;
    error?: string;
}
/** One line of `dscode exec --json`. */
export type ExecRecord = SessionRecord | {
    type: 'text';
    text: string;
} | {
    type: 'tool';
    id: string;
    name: string;
    arguments: Record<string, unknown>;
} | ToolResultRecord | {
    type: 'notice';
    text: string;
} | ResultRecord;
export {}
