import { nestingError, scanBrackets } from '../../../lib/nesting.ts'
import type { AdapterReply, Attempt } from '../api.ts'
import { addressSetting } from '../connections.ts'
import { failure } from '../failures.ts'
import { asRecord, parseJson } from '../json.ts'
import { serverError } from '../server-errors.ts'
import { post } from './client.ts'
import { readEvents } from './events.ts'

/** Builds one reply from the events of one of OpenAI's two protocols. */
export interface ReplyBuilder {
  /** The server has said why the reply ended. */
  readonly hasEnded: boolean
  readonly usage: AdapterReply['usage']
  add(event: Record<string, unknown>): void
  /** Passes on the deltas that `add` has gathered. */
  flush?(): void
  /** `sawDone`: the stream ended with `[DONE]`. Throws unless the reply is whole. */
  finish(sawDone: boolean): AdapterReply
}

interface Exchange {
  path: '/chat/completions' | '/responses'
  body: Buffer[]
  builder: ReplyBuilder
}

/** The code or type of an error that is the request's own fault. */
const BAD_REQUEST = /invalid|unsupported|bad_?request|policy|violation/i

export async function exchange(attempt: Attempt, what: Exchange): Promise<AdapterReply> {
  try {
    return await receive(attempt, what)
  } catch (error) {
    // A reply that ends badly is paid for all the same.
    throw what.builder.hasEnded ? Object.assign(error as Error, { usage: what.builder.usage }) : error
  }
}

async function receive(attempt: Attempt, { path, body, builder }: Exchange): Promise<AdapterReply> {
  const { connection, signal, onHeartbeat } = attempt
  const stream = await post(connection, { path, body, signal })
  let events = 0
  function onData(data: string): void {
    events++
    builder.add(readEvent(data))
  }
  // Only Chat Completions has anything to say after the end of the reply: the usage.
  const isOver = (): boolean => path === '/responses' && builder.hasEnded
  const onCaughtUp = (): void => builder.flush?.()
  const { sawDone, other, broken } = await readEvents(stream, onData, { onHeartbeat, onCaughtUp, isOver })
  if (broken && !sawDone && !builder.hasEnded) throw broken
  // An error may come as bare JSON, in the middle of a stream too.
  const plain = other.trim() && (parseJson(other) !== undefined || scanBrackets(other).isTooDeep) && readEvent(other)
  if (events > 0) return builder.finish(sawDone)
  if (!other.trim()) throw failure('the reply was empty', { retryable: true })
  if (!plain) {
    const expected = path === '/responses' ? 'response of the Responses API' : 'chat completion'
    throw new Error(`its answer is no ${expected}; check ${addressSetting(connection.id)}`)
  }
  // Some gateways ignore `stream`, and send the whole reply as one JSON value.
  builder.add(plain)
  return builder.finish(true)
}

function readEvent(data: string): Record<string, unknown> {
  const event = parseJson(data)
  if (event === undefined && scanBrackets(data).isTooDeep) throw nestingError('the reply')
  if (event === undefined) throw failure('the stream was cut off or garbled inside an event', { retryable: true })
  const body = errorIn(event)
  if (!body) return asRecord(event)
  const error = serverError(body)
  if (error.status) throw error
  const isBadRequest = BAD_REQUEST.test(`${error.code} ${asRecord(asRecord(body).error).type}`)
  // Any other error, inside a response that began well, is most often a passing one.
  throw Object.assign(error, isBadRequest ? { status: 400 } : { retryable: true })
}

/** Each of the places in which a server puts an error after HTTP 200. */
function errorIn(event: unknown): unknown {
  const fields = asRecord(Array.isArray(event) ? event[0] : event)
  const { choices, response, x_groq: groq, base_resp: minimax } = fields
  if (fields.type === 'error' || fields.object === 'error' || asRecord(minimax).status_code) return fields
  return [fields, Array.isArray(choices) && choices[0], response, groq].find(place => asRecord(place).error)
}
