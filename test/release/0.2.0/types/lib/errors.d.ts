interface ErrorDetails {
    /** What went wrong, as a sentence. */
    message: string;
    /** What the user can do about it, as a sentence. */
    hint?: string;
    exitCode?: number;
    cause?: unknown;
}
/** A failure that users can act on. It is shown as plain text, never with a stack trace. */
export declare class DscodeError extends Error {
    readonly name = "DscodeError";
    readonly code: string;
    readonly exitCode: number;
    /** Also the end of the message. */
    readonly hint: string | undefined;
    constructor(code: string, details: ErrorDetails);
}
/** For a command, a flag or a setting that was given wrongly. */
export declare function usageError(message: string, hint?: string, field?: string): DscodeError;
export declare function messageOf(error: unknown): string;
/** The `code` of a system, SQLite or dscode error. */
export declare function codeOf(error: unknown): string | undefined;
export declare function exitCodeOf(error: unknown): number;
export {};
export {}
