import { callsOf, textOf } from '../../../lib/content.ts'
import { isRecord } from '../../../lib/records.ts'
import type { Effort, InputPart, Message, ModelRequest, ReplyPart } from '../api.ts'
import { asRecord, parseJson } from '../json.ts'
import type { ChatOptions } from './options.ts'

/** What a server wants back with a reply, kept as its opaque part. Stored sessions hold this shape. */
export interface Replay {
  reasoningField?: 'reasoning_content' | 'reasoning'
  reasoningDetails?: unknown[]
  /** Each call's `extra_content`, by position, because ids may be replaced. */
  callExtras?: unknown[]
}

const DEEPSEEK_EFFORT = { low: 'low', medium: 'high', high: 'high', max: 'max', ultra: 'max' }
const COMMON_EFFORT = { off: 'none', low: 'low', medium: 'medium', high: 'high', max: 'high', ultra: 'high' }
const COMMA = Buffer.from(',')

const encoded = new WeakMap<Message, { reasoningField: string; bytes: Buffer }>()

/** The request's JSON. Messages come last and each is encoded once, so a later body only adds to an earlier one. */
export function encodeRequest(request: ModelRequest, options: ChatOptions): Buffer {
  const items = request.system ? [encode({ role: 'system', content: request.system })] : []
  let images: InputPart[] = []
  for (const [index, message] of request.messages.entries()) {
    items.push(encodeMessage(message, options))
    if (message.role !== 'tool') continue
    // A tool message holds only text, and nothing may come between the results of one reply.
    images.push(...message.content.filter(part => part.type === 'image'))
    if (images.length === 0 || request.messages[index + 1]?.role === 'tool') continue
    const caption = { type: 'text', text: 'The images from the tool results above:' } as const
    items.push(encode({ role: 'user', content: userContent([caption, ...images]) }))
    images = []
  }
  const head = encode(settingsOf(request, options)).subarray(0, -1)
  const list = items.flatMap(item => [COMMA, item]).slice(1)
  return Buffer.concat([head, Buffer.from(',"messages":['), ...list, Buffer.from(']}')])
}

function settingsOf({ model, effort, tools, maxTokens }: ModelRequest, options: ChatOptions): object {
  const functions = tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters, ...(options.strictTools && { strict: true }) },
  }))
  return {
    ...options.body,
    model,
    stream: true,
    ...(options.streamUsage && { stream_options: { include_usage: true } }),
    ...(effort && thinkingFields(effort, options)),
    ...(maxTokens && { [options.maxTokensField]: maxTokens }),
    ...(tools.length > 0 && { tools: functions }),
  }
}

function thinkingFields(effort: Effort, { thinking }: ChatOptions): object {
  if (thinking === 'none') return {}
  if (thinking === 'effort') return { reasoning_effort: COMMON_EFFORT[effort] }
  if (effort === 'off') return { thinking: { type: 'disabled' } }
  return { thinking: { type: 'enabled' }, reasoning_effort: DEEPSEEK_EFFORT[effort] }
}

function encodeMessage(message: Message, options: ChatOptions): Buffer {
  const known = encoded.get(message)
  if (known?.reasoningField === options.reasoningField) return known.bytes
  const bytes = encode(toWire(message, options))
  encoded.set(message, { reasoningField: options.reasoningField, bytes })
  return bytes
}

function toWire(message: Message, options: ChatOptions): object {
  if (message.role === 'user') return { role: 'user', content: userContent(message.content) }
  if (message.role === 'assistant') return assistantMessage(message.content, options)
  return { role: 'tool', tool_call_id: message.callId, content: paragraphs(message.content) || '(no text)' }
}

function paragraphs(parts: InputPart[]): string {
  return parts.flatMap(part => (part.type === 'text' ? part.text : [])).join('\n\n')
}

function userContent(parts: InputPart[]): string | object[] {
  if (parts.every(part => part.type === 'text')) return paragraphs(parts)
  return parts.map(part =>
    part.type === 'text'
      ? { type: 'text', text: part.text }
      : { type: 'image_url', image_url: { url: `data:${part.mediaType};base64,${part.data}` } },
  )
}

function assistantMessage(parts: ReplyPart[], options: ChatOptions): object {
  const replay: Replay = asRecord(parts.find(part => part.type === 'opaque')?.data)
  const field = options.reasoningField === 'auto' ? (replay.reasoningField ?? 'none') : options.reasoningField
  const reasoning = parts.map(part => (part.type === 'reasoning' ? part.text : '')).join('')
  const calls = callsOf(parts).map((call, position) => ({
    id: call.id,
    type: 'function',
    // Many servers parse past arguments, and would refuse every later request over one broken call.
    function: { name: call.name, arguments: isRecord(parseJson(call.arguments)) ? call.arguments : '{}' },
    extra_content: replay.callExtras?.[position] ?? undefined,
  }))
  return {
    role: 'assistant',
    content: textOf(parts),
    ...(field !== 'none' && { [field]: reasoning }),
    reasoning_details: replay.reasoningDetails,
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

/** Half of a surrogate pair, left by cutting text, would become an escape that strict JSON parsers refuse. */
function encode(value: object): Buffer {
  // An escaped backslash is matched too, so that the text after it is not taken for an escape.
  return Buffer.from(JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? '\ufffd'))
}
