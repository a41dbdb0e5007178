import type { Database, Statement } from 'better-sqlite3';
/** SQL, or a function for a change that SQL cannot express. */
export type Migration = string | ((database: Database) => void);
export interface Store {
    readonly database: Database;
    /** Names this process in claims. */
    readonly hostId: string;
    /**
     * Brings one plugin's tables up to date. The list only ever grows at its end: its length is the version. Tables from
     * a longer list are refused untouched.
     */
    migrate(tables: {
        owner: string;
        migrations: readonly Migration[];
    }): void;
    /** A prepared statement, compiled on first use. */
    sql<Result = unknown>(source: string): Statement<unknown[], Result>;
    /** Runs `work` under the write lock, all or nothing. */
    transaction<T>(work: () => T): T;
    isHostAlive(hostId: string): boolean;
}
declare module '../../host/api.ts' {
    interface Services {
        store: Store;
    }
}
