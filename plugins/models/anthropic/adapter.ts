import type { ContentBlock, RawContentBlockDelta } from '@anthropic-ai/sdk/resources/messages'
import { isTooDeep, nestingError } from '../../../lib/nesting.ts'
import { readOptions } from '../adapter-options.ts'
import type { AdapterReply, Attempt, ReplyPart } from '../api.ts'
import { finishOf } from '../endings.ts'
import { failure } from '../failures.ts'
import { asCount, asRecord, asText } from '../json.ts'
import { negotiate } from '../negotiate.ts'
import { checkCallCount, ReplySize } from '../reply-limits.ts'
import { noteUnused } from '../unused.ts'
import { streamMessage } from './client.ts'
import { type MessagesOptions, messagesOptions } from './options.ts'
import { encodeRequest, type KeptThinking } from './request.ts'
import { type Settings, settingsFor } from './settings.ts'

/** A block as far as it has streamed. `json` is a call's arguments. */
interface Draft {
  block: ContentBlock
  json: string
}

/** One attempt at a request to an Anthropic Messages server. */
export async function askMessages(attempt: Attempt): Promise<AdapterReply> {
  const options = await readOptions(messagesOptions, attempt.connection)
  return negotiate(attempt, settingsFor(attempt, options), (settings: Settings) => exchange(attempt, options, settings))
}

async function exchange(attempt: Attempt, options: MessagesOptions, settings: Settings): Promise<AdapterReply> {
  const { body, prefix } = encodeRequest(attempt.request, options, settings)
  const drafts = new Map<number, Draft>()
  const counts: Record<string, unknown> = {}
  const count = (usage: unknown): void => {
    for (const [name, value] of Object.entries(asRecord(usage))) counts[name] = value ?? counts[name]
  }
  let stopReason: string | null = null
  const size = new ReplySize()
  let calls = 0

  for await (const event of streamMessage(attempt, body)) {
    if (isTooDeep(event)) throw nestingError('the reply')
    if (event.type === 'message_start') count(event.message.usage)
    else if (event.type === 'content_block_start') {
      size.add(JSON.stringify(event.content_block).length)
      if (event.content_block.type === 'tool_use') checkCallCount(++calls)
      drafts.set(event.index, { block: event.content_block, json: '' })
      attempt.onProgress()
      // Compatible servers may put a block's first words here.
      if (event.content_block.type === 'text') attempt.onDelta({ type: 'text', text: asText(event.content_block.text) })
    } else if (event.type === 'content_block_delta') {
      const draft = drafts.get(event.index)
      size.add(lengthOf(event.delta))
      if (draft) extend(draft, event.delta, attempt)
      else noteUnused(attempt, event.delta.type)
    } else if (event.type === 'message_delta') {
      stopReason = event.delta.stop_reason ?? stopReason
      count(event.usage)
    }
  }
  if (!stopReason) throw failure('the stream was cut off before the reply had ended', { retryable: true })
  const usage = usageOf(counts)
  const finish = paidFinish(stopReason, options, usage)
  const content = [...drafts.values()].flatMap((draft, index) =>
    partsOf(draft, { attempt, prefix, isCut: finish === 'length' && index === drafts.size - 1 }),
  )
  return { content, finish, usage }
}

function paidFinish(reason: string, options: MessagesOptions, usage: AdapterReply['usage']): AdapterReply['finish'] {
  try {
    return finishOf(reason, options)
  } catch (error) {
    throw Object.assign(error as Error, { usage })
  }
}

/** An empty piece counts too, since it holds off the idle limit. */
function lengthOf({ type: _, ...pieces }: RawContentBlockDelta): number {
  return Object.values(pieces).join('').length || 1
}

function extend(draft: Draft, delta: RawContentBlockDelta, attempt: Attempt): void {
  const { onDelta, onProgress } = attempt
  const { block } = draft
  if (delta.type === 'text_delta' && block.type === 'text') {
    block.text = asText(block.text) + delta.text
    onDelta({ type: 'text', text: delta.text })
  } else if (delta.type === 'thinking_delta' && block.type === 'thinking') {
    block.thinking = asText(block.thinking) + delta.thinking
    onDelta({ type: 'reasoning', text: delta.thinking })
  } else if (delta.type === 'signature_delta' && block.type === 'thinking') {
    block.signature = asText(block.signature) + delta.signature
  } else if (delta.type === 'input_json_delta') {
    draft.json += delta.partial_json
    onProgress()
  } else noteUnused(attempt, delta.type)
}

function partsOf(
  { block, json }: Draft,
  { attempt, prefix, isCut }: { attempt: Attempt; prefix: string; isCut: boolean },
): ReplyPart[] {
  if (block.type === 'text') return block.text ? [{ type: 'text', text: block.text }] : []
  if (block.type === 'tool_use') {
    const whole = isCut ? '' : JSON.stringify(block.input ?? {})
    return [{ type: 'call', id: block.id, name: block.name, arguments: json || whole }]
  }
  if (block.type !== 'thinking' && block.type !== 'redacted_thinking') {
    noteUnused(attempt, block.type)
    return []
  }
  const connection = attempt.connection.id
  const kept: ReplyPart = { type: 'opaque', connection, data: { block, prefix } satisfies KeptThinking }
  return block.type === 'thinking' && block.thinking ? [{ type: 'reasoning', text: block.thinking }, kept] : [kept]
}

/** This API counts the cache's reads and writes apart from the rest of the input. */
function usageOf(counts: Record<string, unknown>): AdapterReply['usage'] {
  const plain = asCount(counts.input_tokens)
  const cachedTokens = asCount(counts.cache_read_input_tokens) ?? 0
  const cacheWriteTokens = asCount(counts.cache_creation_input_tokens) ?? 0
  return {
    inputTokens: plain === undefined ? undefined : plain + cachedTokens + cacheWriteTokens,
    cachedTokens,
    cacheWriteTokens,
    outputTokens: asCount(counts.output_tokens),
    reasoningTokens: asCount(asRecord(counts.output_tokens_details).thinking_tokens),
    cost: asCount(counts.cost),
  }
}
