import type { Session } from '../sessions/api.ts';
export type Severity = 'critical' | 'high' | 'medium' | 'low';
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
