export interface BackupSummary {
    folder: string;
    createdAt: number;
    files: number;
    bytes: number;
    /** Whether it holds the stored credentials. */
    credentials: boolean;
}
/** Copies dscode's home out and back. It needs no other row, so it works when the database is damaged. */
export interface Backup {
    create(options: {
        folder: string;
        credentials?: boolean;
    }): Promise<BackupSummary>;
    /** Refuses while any Host has the database open. `replaced` is where the earlier state went, if there was any. */
    restore(options: {
        folder: string;
    }): Promise<BackupSummary & {
        replaced?: string;
    }>;
    /**
     * When this home was last restored, if ever. Work that starts by itself, such as a goal or a schedule, stores the time
     * at which the user last started or resumed it, and counts as paused while that is earlier than this. So its plugin
     * need not run in the process that restores. The value cannot change while the store is open.
     */
    restoredAt(): number | undefined;
}
declare module '../../host/api.ts' {
    interface Services {
        backup: Backup;
    }
}
