import { nestingError, scanBrackets } from '../../../lib/nesting.ts'
import { isRecord } from '../../../lib/records.ts'
import type { AdapterReply, Attempt } from '../api.ts'
import { addressSetting } from '../connections.ts'
import { failure } from '../failures.ts'
import { asList, asRecord, parseJson } from '../json.ts'
import { serverError } from '../server-errors.ts'
import { Assembler } from './assembler.ts'
import { postChat } from './client.ts'
import { readEvents } from './events.ts'
import { type ChatOptions, optionsFor } from './options.ts'
import { encodeRequest } from './request.ts'

/** One attempt at a request to a Chat Completions server. */
export async function askChat(attempt: Attempt): Promise<AdapterReply> {
  const { connection, request } = attempt
  const options = await optionsFor(attempt)
  const strict = options.strictTools && request.tools.length > 0 ? await import('./strict.ts') : undefined
  const tools = strict?.strictTools(request.tools)
  if (strict && !tools) {
    const names = request.tools.filter(tool => !strict.strictTools([tool])).map(({ name }) => name)
    attempt.onNotice?.(
      `Strict schemas are off while these tools, which have no strict form, are on: ${names.join(', ')}.`,
    )
  }
  if (!strict || !tools) return exchange(attempt, encodeRequest(request, { ...options, strictTools: false }), options)

  const baseUrl =
    options.thinking === 'deepseek' ? connection.baseUrl?.replace(/(\/v1|\/beta)?\/*$/, '/beta') : connection.baseUrl
  const reply = await exchange(
    { ...attempt, connection: { ...connection, baseUrl } },
    encodeRequest({ ...request, tools }, options),
    options,
  )
  return { ...reply, content: reply.content.map(part => strict.withoutPlaceholders(part, request.tools)) }
}

async function exchange(attempt: Attempt, encoded: Buffer, options: ChatOptions): Promise<AdapterReply> {
  const { connection, signal } = attempt
  const body = await postChat(connection, encoded, signal)
  const assembler = new Assembler(attempt, options)
  let events = 0
  const { sawDone, other, broken } = await readEvents(body, data => {
    events++
    assembler.add(readChunk(data))
  })
  if (broken && !sawDone && !assembler.hasFinishReason) throw broken
  if (events > 0) return assembler.finish(sawDone)
  if (!other.trim()) throw failure('the reply was empty', { retryable: true })

  // Some gateways ignore `stream` and send the whole reply, or an error, as one JSON value.
  if (parseJson(other) === undefined && !scanBrackets(other).isTooDeep) {
    throw new Error(`its answer is no chat completion; check ${addressSetting(connection.id)}`)
  }
  assembler.add(readChunk(other))
  return assembler.finish(true)
}

function readChunk(data: string): Record<string, unknown> {
  const chunk = parseJson(data)
  if (chunk === undefined && scanBrackets(data).isTooDeep) throw nestingError('the reply')
  if (chunk === undefined) throw failure('the stream was cut off or garbled inside an event', { retryable: true })
  const carrier = [chunk, asList(chunk)[0], asList(asRecord(chunk).choices)[0]].find(it => isRecord(it) && it.error)
  if (!carrier) return asRecord(chunk)
  const error = serverError(carrier)
  // An error with no status, inside a response that began well, is most often a passing one.
  throw error.status ? error : Object.assign(error, { retryable: true })
}
