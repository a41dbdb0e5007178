import type { Session } from '../sessions/api.ts';
export interface QuestionOption {
    /** What the user sees, and what the answer holds. */
    label: string;
    description?: string;
}
/** A question as the log has it. */
export interface AskedQuestion {
    id: string;
    /** The session that asks: this one, or a child of it. */
    sessionId: string;
    title: string;
    detail?: string;
    /** Empty for `text`. */
    options: QuestionOption[];
    draft?: string;
}
declare module '../sessions/api.ts' {
    interface EventData {
    }
}
declare module '../agent/api.ts' {
    interface SessionFacts {
    }
}
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
