import type { AsyncSeriesHook } from 'tapable';
import type { Session } from '../sessions/api.ts';
export interface CompactionEvent {
    session: Session;
    trigger: 'manual' | 'auto';
    signal: AbortSignal;
}
export interface Compaction {
    readonly hooks: {
        before: AsyncSeriesHook<[CompactionEvent]>;
        after: AsyncSeriesHook<[CompactionEvent]>;
    };
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        /** A cap in tokens, below the model's own window. */
        context?: number;
    }
}
declare module '../agent/api.ts' {
    interface SessionFacts {
        /** In tokens. */
        context?: {
            used: number;
            limit?: number;
        };
    }
}
declare module '../../host/api.ts' {
    interface Services {
        compaction: Compaction;
    }
}
