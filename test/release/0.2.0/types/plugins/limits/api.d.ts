import type { Undo } from '../../host/api.ts';
import type { Turn } from '../agent/api.ts';
import type { Usage } from '../models/api.ts';
import type { Session } from '../sessions/api.ts';
export interface Limits {
    /** All that a session and its children have used, for any purpose. */
    spent(sessionId: string): Usage;
    /** The cost or token limit that forbids another request, as a sentence for the user. Without a session, the daily one. */
    reached(session?: Session): string | undefined;
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        maxSteps?: number;
        /** US dollars. */
        maxCost?: number;
        tokenBudget?: number;
    }
}
declare module '../agent/api.ts' {
    interface SessionFacts {
        usage?: Usage;
    }
}
declare module '../../host/api.ts' {
    interface Services {
        limits: Limits;
    }
}
export {}
