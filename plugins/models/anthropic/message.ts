import type { ContentBlock, RawContentBlockDelta, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages'
import { isTooDeep, nestingError } from '../../../lib/nesting.ts'
import { isRecord } from '../../../lib/records.ts'
import type { AdapterReply, Attempt } from '../api.ts'
import { finishOf } from '../endings.ts'
import { failure } from '../failures.ts'
import { asCount, asRecord, asText } from '../json.ts'
import { checkCallCount, ReplySize } from '../reply-limits.ts'
import { noteUnused } from '../unused.ts'

/** A block as far as it has streamed. `json` is a call's arguments. */
export interface Draft {
  block: ContentBlock
  json: string
}

export interface WholeMessage {
  drafts: Draft[]
  stopReason: string
  usage: AdapterReply['usage']
  /** How many web searches the server says that it has run. */
  searches: number | undefined
}

/** Puts a message together from its stream. */
export async function readMessage(
  attempt: Attempt,
  events: AsyncIterable<RawMessageStreamEvent>,
): Promise<WholeMessage> {
  const drafts = new Map<number, Draft>()
  const counts: Record<string, unknown> = {}
  const count = (usage: unknown): void => {
    for (const [name, value] of Object.entries(asRecord(usage))) counts[name] = value ?? counts[name]
  }
  let stopReason: string | null = null
  const size = new ReplySize()
  let calls = 0

  for await (const event of events) {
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
  const searches = asCount(asRecord(counts.server_tool_use).web_search_requests)
  return { drafts: [...drafts.values()], stopReason, usage: usageOf(counts), searches }
}

export function paidFinish(
  reason: string,
  options: { stopReasons: string[] },
  usage: AdapterReply['usage'],
): AdapterReply['finish'] {
  try {
    return finishOf(reason, options)
  } catch (error) {
    throw Object.assign(error as Error, { usage })
  }
}

/** An empty piece counts too, since it holds off the idle limit. */
function lengthOf({ type: _, ...pieces }: RawContentBlockDelta): number {
  return (
    Object.values(pieces)
      .map(piece => (isRecord(piece) ? JSON.stringify(piece) : piece))
      .join('').length || 1
  )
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
  } else if (delta.type === 'citations_delta' && block.type === 'text') {
    block.citations ??= []
    block.citations.push(delta.citation)
  } else if (delta.type === 'input_json_delta') {
    draft.json += delta.partial_json
    onProgress()
  } else noteUnused(attempt, delta.type)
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
