/** Metadata only: ids, names, counts and durations. Never a prompt, an argument or a secret. */
export type LogFields = Record<string, string | number | boolean | null | undefined>;
export type Log = Record<'debug' | 'info' | 'warn' | 'error', (fields: LogFields, message: string) => void>;
declare module '../../host/api.ts' {
    interface Services {
        log: Log;
    }
}
