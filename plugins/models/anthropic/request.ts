import { createHash } from 'node:crypto'
import type { ContentBlockParam, ImageBlockParam, TextBlockParam } from '@anthropic-ai/sdk/resources/messages'
import type { InputPart, Message, ModelRequest, ReplyPart } from '../api.ts'
import { asRecord, parseJson } from '../json.ts'
import type { MessagesOptions } from './options.ts'
import type { Settings } from './settings.ts'

/** A thinking block as it came, kept as an opaque part. Stored sessions hold this shape. */
export interface KeptThinking {
  block: ContentBlockParam
  /** The fingerprint of the request that it answered. */
  prefix: string
}

interface Turn {
  role: 'user' | 'assistant'
  content: ContentBlockParam[]
}

export function encodeRequest(
  request: ModelRequest,
  options: MessagesOptions,
  { maxTokens, thinking, streamsArguments }: Settings,
): { body: object; prefix: string } {
  const { model } = request
  const system = textBlocks(request.system)
  const tools = request.tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: parameters,
    ...(streamsArguments && { eager_input_streaming: true }),
  }))
  const { turns, prefix } = encodeTurns(request, [model, system, tools])

  const cache_control = { type: 'ephemeral', ...(options.cache === '1h' && { ttl: '1h' }) }
  const markEnd = (blocks: object[]): void => {
    if (options.cache !== 'none') Object.assign(blocks.at(-1) ?? {}, { cache_control })
  }
  markEnd(system.length > 0 ? system : tools)
  // A breakpoint looks only 20 blocks back, so one also stays where the request before this one ended.
  for (const turn of turns.filter(({ role }) => role === 'user').slice(-2)) markEnd(turn.content)

  const body = {
    // A `thinking` of the user's own stands unless an effort is chosen.
    ...(!request.effort && thinking(maxTokens)),
    ...options.body,
    model,
    stream: true,
    max_tokens: maxTokens,
    ...(request.effort && thinking(maxTokens)),
    ...(tools.length > 0 && { tools }),
    ...(system.length > 0 && { system }),
    messages: turns,
  }
  return { body, prefix }
}

/**
 * Claude refuses a thinking block once anything before it has changed, as after compaction or a new tool. So each goes
 * back only while the fingerprint of all that precedes it is still the one that it was made under.
 */
function encodeTurns({ model, messages }: ModelRequest, preamble: unknown): { turns: Turn[]; prefix: string } {
  const hash = createHash('sha256').update(JSON.stringify(preamble))
  const fingerprint = (): string => hash.copy().digest('hex').slice(0, 32)
  const isValid = (kept: KeptThinking): boolean => !model.includes('claude') || kept.prefix === fingerprint()
  const turns: Turn[] = []
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user'
    const content = blocksOf(message, isValid)
    if (content.length === 0) continue
    hash.update(JSON.stringify([role, content]))
    const last = turns.at(-1)
    if (last?.role === role) last.content.push(...content)
    else turns.push({ role, content })
  }
  return { turns, prefix: fingerprint() }
}

function blocksOf(message: Message, isValid: (kept: KeptThinking) => boolean): ContentBlockParam[] {
  if (message.role === 'user') return message.content.flatMap(inputBlocks)
  if (message.role === 'tool') {
    const content = message.content.flatMap(inputBlocks)
    return [
      {
        type: 'tool_result',
        tool_use_id: wireId(message.callId),
        is_error: !message.ok,
        ...(content.length > 0 && { content }),
      },
    ]
  }
  const blocks = message.content.flatMap(part => replyBlocks(part, isValid))
  // A reply that ran out of tokens while thinking is no valid message.
  return blocks.some(({ type }) => type === 'text' || type === 'tool_use') ? blocks : []
}

function replyBlocks(part: ReplyPart, isValid: (kept: KeptThinking) => boolean): ContentBlockParam[] {
  if (part.type === 'text') return textBlocks(part.text)
  if (part.type === 'call') {
    return [{ type: 'tool_use', id: wireId(part.id), name: part.name, input: asRecord(parseJson(part.arguments)) }]
  }
  // Reasoning without a signature, as from another provider, cannot go back.
  if (part.type === 'reasoning' || !asRecord(part.data).block) return []
  const kept = part.data as KeptThinking
  return isValid(kept) ? [kept.block] : []
}

function inputBlocks(part: InputPart): (TextBlockParam | ImageBlockParam)[] {
  if (part.type === 'text') return textBlocks(part.text)
  return [{ type: 'image', source: { type: 'base64', media_type: part.mediaType as 'image/png', data: part.data } }]
}

/** Blank text is refused, and so is half of a surrogate pair. */
function textBlocks(text: string): TextBlockParam[] {
  return text.trim() ? [{ type: 'text', text: text.replace(/\p{Surrogate}/gu, '\ufffd') }] : []
}

/** Other providers' ids may hold characters that this API refuses. */
function wireId(id: string): string {
  return /^[\w-]+$/.test(id) ? id : `call_${createHash('sha256').update(id).digest('hex').slice(0, 24)}`
}
