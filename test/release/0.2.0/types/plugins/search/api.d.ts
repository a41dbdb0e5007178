import type { Undo } from '../../host/api.ts';
import type { } from '../models/api.ts';
export type { };
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
