import type { AsyncSeriesHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
export interface ServiceStatus {
    running: boolean;
    pid?: number;
    startedAt?: number;
    /** The `--patch` files that it was started with. */
    patches?: string[];
}
/** The background service of this home. Arguments and results are plain JSON, over its private socket. */
export interface Service {
    readonly hooks: {
        /**
         * Fires only in the service's own Host, once it is sure to be the only one and before it answers calls. A row of the
         * service begins its work here, and so costs nothing in any other Host. A throw fails the start.
         */
        serve: AsyncSeriesHook<[]>;
    };
    status(): Promise<ServiceStatus>;
    /** Starts it unless it is running, and settles once it answers. `patches` are overlay files. */
    start(options?: {
        patches?: readonly string[];
    }): Promise<ServiceStatus>;
    /** Settles once it has ended. False if it was not running. */
    stop(): Promise<boolean>;
    /** For a row of the service's own overlay: answers `call` from other processes. */
    addMethod(method: {
        name: string;
        run(parameters: unknown): unknown;
    }): Undo;
    /** Throws an error with code `SERVICE_DOWN` unless it is running, and otherwise whatever the method throws. */
    call(request: {
        name: string;
        parameters?: unknown;
    }): Promise<unknown>;
    /** Adds a line to what `dscode service logs` shows. Never a prompt or a secret. Does nothing in other Hosts. */
    log(text: string): void;
}
declare module '../../host/api.ts' {
    interface Services {
        service: Service;
    }
}
