import { callsOf, reasoningOf, textOf } from '../../../kit/content.ts'
import type { InputPart, Message, ModelRequest, ReplyPart } from '../api.ts'
import { asRecord } from '../json.ts'
import { dataUrl, encodeJson, encodeWithList, paragraphs, sendableArguments } from '../openai/encoding.ts'
import type { ChatOptions } from './options.ts'

/** What a server wants back with a reply, kept as its opaque part. Stored sessions hold this shape. */
export interface Replay {
  /** Where its reasoning came. In `content`, it was a part of the type `thinking`. */
  reasoningField?: 'reasoning_content' | 'reasoning' | 'reasoning_text' | 'thinking' | 'content'
  reasoningDetails?: unknown[]
  /** Whose reasoning it is. Another model on the same server may refuse it. */
  model?: string
  /** The `extra_content` of the message, and of each call. Those go by position, because ids may be replaced. */
  extra?: unknown
  callExtras?: unknown[]
}

const SILENCE = '(no text)'
const REPLY_TO_RESULTS = encodeJson({ role: 'assistant', content: 'I have these results.' })

const encoded = new WeakMap<
  Message,
  Pick<ChatOptions, 'dialect' | 'reasoningField'> & { model: string; bytes: Buffer }
>()

/** The request's JSON. Each message is encoded once. `thinking` has the fields that give its effort. */
export function encodeRequest(request: ModelRequest, options: ChatOptions, thinking: object = {}): Buffer[] {
  const items = request.system ? [encodeJson({ role: 'system', content: request.system })] : []
  let images: InputPart[] = []
  for (const [index, message] of request.messages.entries()) {
    items.push(encodeMessage(message, request.model, options))
    if (message.role !== 'tool') continue
    // A tool message holds only text, and nothing may come between the results of one reply.
    for (const part of message.content) if (part.type === 'image') images.push(part)
    const next = request.messages[index + 1]?.role
    if (next === 'tool') continue
    if (options.dialect.needsReplyToResults && (next === 'user' || images.length > 0)) items.push(REPLY_TO_RESULTS)
    if (images.length === 0) continue
    const caption = { type: 'text', text: 'The images from the tool results above:' } as const
    items.push(encodeJson({ role: 'user', content: userContent([caption, ...images]) }))
    images = []
  }
  return encodeWithList(settingsOf(request, options, thinking), 'messages', items)
}

function settingsOf({ model, tools, maxTokens }: ModelRequest, options: ChatOptions, thinking: object): object {
  const functions = tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: {
      name,
      description,
      parameters: options.dialect.schema?.(parameters) ?? parameters,
      ...(options.strictTools && { strict: true }),
    },
  }))
  return {
    ...options.dialect.body?.(model),
    ...options.body,
    model,
    stream: true,
    ...(options.streamUsage && { stream_options: { include_usage: true } }),
    ...thinking,
    ...(maxTokens && { [options.maxTokensField]: maxTokens }),
    ...(tools.length > 0 && { tools: functions }),
  }
}

function encodeMessage(message: Message, model: string, options: ChatOptions): Buffer {
  const { dialect, reasoningField } = options
  const known = encoded.get(message)
  if (known?.model === model && known.dialect === dialect && known.reasoningField === reasoningField) return known.bytes
  const bytes = encodeJson(toWire(message, model, options))
  encoded.set(message, { model, dialect, reasoningField, bytes })
  return bytes
}

function toWire(message: Message, model: string, options: ChatOptions): object {
  if (message.role === 'user') return { role: 'user', content: userContent(message.content) }
  if (message.role === 'assistant') return assistantMessage(message.content, model, options)
  const id = options.dialect.callId?.(message.callId) ?? message.callId
  return { role: 'tool', tool_call_id: id, content: paragraphs(message.content) || SILENCE }
}

function userContent(parts: InputPart[]): string | object[] {
  if (parts.every(part => part.type === 'text')) return paragraphs(parts)
  return parts.map(part =>
    part.type === 'text' ? { type: 'text', text: part.text } : { type: 'image_url', image_url: { url: dataUrl(part) } },
  )
}

function assistantMessage(parts: ReplyPart[], model: string, options: ChatOptions): object {
  const { dialect } = options
  const kept: Replay = asRecord(parts.find(part => part.type === 'opaque')?.data)
  const replay = (kept.model ?? model) === model ? kept : { callExtras: kept.callExtras }
  const calls = callsOf(parts).map((call, position) => ({
    id: dialect.callId?.(call.id) ?? call.id,
    type: 'function',
    function: { name: call.name, arguments: sendableArguments(call) },
    extra_content: replay.callExtras ? (replay.callExtras[position] ?? undefined) : dialect.foreignCallExtra,
  }))
  const text = textOf(parts) || (dialect.refusesSilence && calls.length === 0 ? SILENCE : '')
  const reasoning = reasoningOf(parts)
  return {
    role: 'assistant',
    ...withReasoning(placeOfReasoning(replay, options), { text, reasoning }),
    reasoning_details: replay.reasoningDetails,
    extra_content: replay.extra,
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

function placeOfReasoning(replay: Replay, { reasoningField }: ChatOptions): string {
  if (reasoningField !== 'auto' && reasoningField !== 'think') return reasoningField
  return replay.reasoningField ?? (reasoningField === 'think' && !replay.reasoningDetails ? 'think' : 'none')
}

function withReasoning(place: string, { text, reasoning }: { text: string; reasoning: string }): object {
  if (place === 'none') return { content: text }
  if (place === 'think') return { content: reasoning ? `<think>${reasoning}</think>\n\n${text}` : text }
  if (place !== 'content') return { content: text, [place]: reasoning }
  const thought = { type: 'thinking', thinking: [{ type: 'text', text: reasoning }] }
  return { content: text ? [thought, { type: 'text', text }] : [thought] }
}
