import type { Ending } from '../agent/api.ts';
import type { InputPart, Usage } from '../models/api.ts';
import type { Actor, Session } from '../sessions/api.ts';
declare module '../sessions/api.ts' {
    interface EventData {
    }
}
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
