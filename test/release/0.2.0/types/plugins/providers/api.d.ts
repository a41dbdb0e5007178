import type { ConnectionSummary, ListedModel, Template } from '../models/api.ts';
export type { ConnectionSummary, ListedModel, Template };
/** What is left out stays as it is, and null returns to the template's. */
export interface ConnectionChange {
    id: string;
    /** By default, the template named like the connection, if there is one. */
    template?: string;
    adapter?: string;
    baseUrl?: string | null;
    catalog?: string;
    model?: string | null;
    apiKey?: string;
    /** Puts `apiKey` in the system keychain instead of credentials.json. */
    keychain?: boolean;
    apiKeyEnv?: string;
    isDefault?: boolean;
}
/** Looks after the user's connections. It reads what is saved now, not what this Host started with. */
export interface Providers {
    templates(): Promise<Template[]>;
    /** The default connection, those that are set up, and the templates whose key is at hand. Asks no server. */
    list(): Promise<ConnectionSummary[]>;
    set(change: ConnectionChange): Promise<ConnectionSummary>;
    remove(options: {
        id: string;
    }): Promise<void>;
    models(options: {
        id: string;
        refresh?: boolean;
    }): Promise<ListedModel[]>;
    /** Lists the server's models, and with `model` makes one tiny request. A failure is a result. */
    test(options: {
        id: string;
        model?: string;
    }): Promise<{
        ok: boolean;
        message: string;
    }>;
    /**
     * One connection's key, for a plugin that the user has told to hand it on. It is already known to `secrets`.
     * Throws, naming the fix, if there is none.
     */
    key(options: {
        id: string;
    }): Promise<string>;
}
declare module '../../host/api.ts' {
    interface Services {
        providers: Providers;
    }
}
export {}
