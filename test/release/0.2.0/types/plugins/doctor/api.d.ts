import type { Undo } from '../../host/api.ts';
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
