import type { SessionLog } from '../sessions/api.ts';
declare module '../sessions/api.ts' {
    interface SessionSettings {
    }
    interface EventData {
    }
}
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
