import { BaseAnthropic } from '@anthropic-ai/sdk/client'
import { APIConnectionError, APIError } from '@anthropic-ai/sdk/core/error'
import type { Stream } from '@anthropic-ai/sdk/core/streaming'
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages'
import { isTooLargeError } from '../../../lib/bounded-stream.ts'
import { messageOf } from '../../../lib/errors.ts'
import type { Attempt, Connection } from '../api.ts'
import { failure } from '../failures.ts'
import { lightFetch } from '../http.ts'
import { asRecord } from '../json.ts'
import { connectionError, serverError, waitIn } from '../server-errors.ts'
import { anthropicHeaders } from './headers.ts'

const NO_TIMEOUT_MS = 2 ** 31 - 1
const PASSING_ERRORS = ['overloaded_error', 'api_error', 'rate_limit_error', 'timeout_error']

/** It takes nothing from `ANTHROPIC_*` variables or the SDK's own files, which may be meant for another server. */
function createClient({ connection: { baseUrl = '', apiKey }, onHeartbeat }: Attempt): BaseAnthropic {
  const { ANTHROPIC_CUSTOM_HEADERS } = process.env
  delete process.env.ANTHROPIC_CUSTOM_HEADERS
  try {
    return new BaseAnthropic({
      baseURL: baseUrl.replace(/(\/v1)?\/*$/, ''),
      apiKey: apiKey ?? 'none',
      logLevel: 'off',
      openTelemetry: false,
      // The SDK hides pings, so they are noticed as bytes.
      fetch: (input, init) => lightFetch(input, init, { unit: 'event', onBytes: onHeartbeat }),
      defaultHeaders: { 'user-agent': 'dscode', authorization: null, ...anthropicHeaders(apiKey) },
      // Retries and the idle limit are the service's.
      maxRetries: 0,
      timeout: NO_TIMEOUT_MS,
      streamIdleTimeout: null,
    })
  } finally {
    if (ANTHROPIC_CUSTOM_HEADERS !== undefined) process.env.ANTHROPIC_CUSTOM_HEADERS = ANTHROPIC_CUSTOM_HEADERS
  }
}

export async function* streamMessage(
  attempt: Attempt,
  body: object,
  headers?: Record<string, string>,
): AsyncIterable<RawMessageStreamEvent> {
  const { connection, signal } = attempt
  try {
    yield* await createClient(attempt).post<Stream<RawMessageStreamEvent>>('/v1/messages', {
      body,
      headers,
      signal,
      stream: true,
    })
  } catch (error) {
    throw translate(error, connection)
  }
}

function translate(error: unknown, connection: Connection): Error {
  if (error instanceof APIConnectionError) return connectionError(error.cause ?? error, connection)
  if (isTooLargeError(error)) return error
  if (!(error instanceof APIError)) return failure(`the stream was cut off: ${messageOf(error)}`, { retryable: true })
  const { status, headers, error: body, message } = error
  const said = serverError(body ?? message)
  if (status) return Object.assign(said, { status }, waitIn(headers))
  return Object.assign(said, { retryable: PASSING_ERRORS.includes(String(asRecord(said).code)) })
}
