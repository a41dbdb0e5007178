import type { ProcessExit, ProcessRequest } from '../processes/api.ts';
declare module '../../host/api.ts' {
    interface Services {
    }
}
export {}
