interface ErrorDetails {
  /** What went wrong, as a sentence. */
  message: string
  /** What the user can do about it, as a sentence. */
  hint?: string
  /** @experimental The input at fault, by its name in the call that was refused. */
  field?: string
  exitCode?: number
  cause?: unknown
}

/** A failure that users can act on. It is shown as plain text, never with a stack trace. */
export class DscodeError extends Error {
  override readonly name = 'DscodeError'
  readonly code: string
  readonly exitCode: number
  /** Also the end of the message. */
  readonly hint: string | undefined
  /** @experimental With the code, it lets a front end that has no flags word a hint of its own. */
  readonly field?: string

  constructor(code: string, details: ErrorDetails) {
    const { message, hint, field, exitCode = 1, cause } = details
    super(hint ? `${message} ${hint}` : message, { cause })
    this.code = code
    this.exitCode = exitCode
    this.hint = hint
    if (field) this.field = field
  }
}

/** For a command, a flag or a setting that was given wrongly. */
export function usageError(message: string, hint?: string, field?: string): DscodeError {
  return new DscodeError('USAGE', { message, hint, field })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system, SQLite or dscode error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

export function exitCodeOf(error: unknown): number {
  return error instanceof DscodeError ? error.exitCode : 1
}
