import type { Undo } from '../../host/api.ts';
import type { Session } from '../sessions/api.ts';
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
