import { type Socket } from 'node:net';
export interface Target {
    host: string;
    port: number;
}
export interface Resolution {
    addresses: string[];
    /** By default, the port that was asked for. */
    port?: number;
    /** The resolver vouches for these addresses: they may be private, and are reached without the user's proxy. */
    trusted?: boolean;
}
/** Called only once a host is granted. Undefined leaves the host to the system's DNS. */
export type Resolve = (target: Target) => Resolution | undefined | Promise<Resolution | undefined>;
export declare const PRIVATE_ADDRESS = "private-address";
export interface Route extends Target {
    resolve?: Resolve | undefined;
    /** The user has allowed this host to have a private address. */
    isMirror?: boolean | undefined;
    signal: AbortSignal;
}
/**
 * Finds the addresses to connect to, and refuses a host that has a private one. Undefined means that the user's own
 * proxy takes it from here: behind one, the local DNS often knows no public name.
 */
export declare function locate(route: Route, { proxied }: {
    proxied: boolean;
}): Promise<Resolution | undefined>;
/** Connects to the very addresses that were checked, so a second DNS answer can change nothing. */
export declare function dial({ port, signal }: Route, resolution: Resolution): Promise<Socket>;
