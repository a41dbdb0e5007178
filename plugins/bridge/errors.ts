import { codeOf, messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'

/** A failure as a client of the Responses API is told of it. */
export class ApiError extends Error {
  readonly status: number
  readonly code: string

  constructor(status: number, code: string, message: string) {
    super(message)
    this.status = status
    this.code = code
  }

  get body(): { type: string; code: string; message: string } {
    return {
      type: this.status >= 500 ? 'server_error' : 'invalid_request_error',
      code: this.code,
      message: this.message,
    }
  }
}

export function invalid(message: string): ApiError {
  return new ApiError(400, 'invalid_request', message)
}

/**
 * Codex retries every failure but a few that it knows by code. Of those, only `invalid_prompt` shows the message, so
 * it stands for all that a retry cannot mend.
 */
export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error
  const [code, message] = [codeOf(error), messageOf(error)]
  if (code === 'MODEL_OVERFLOW') return new ApiError(400, 'context_length_exceeded', message)
  if (code === 'MODEL_QUOTA') return new ApiError(429, 'insufficient_quota', message)
  if (code === 'MODEL_RATE_LIMIT') return new ApiError(429, 'rate_limit_exceeded', message)
  if (isRecord(error) && error.retryable) return new ApiError(502, 'server_error', message)
  return new ApiError(400, 'invalid_prompt', message)
}
