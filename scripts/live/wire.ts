// A second reading of a streamed reply. It shares no code with the adapters, so that it can judge them.
import { isRecord } from '../../lib/records.ts'

export interface WireReply {
  /** The pieces of text, as they were sent. */
  pieces: string[]
  calls: { id: string; name: string; arguments: string }[]
  usage?: { inputTokens: number; cachedTokens: number; outputTokens: number }
}

function at(value: unknown, path: string): unknown {
  const step = (outer: unknown, key: string) =>
    Array.isArray(outer) ? outer[Number(key)] : isRecord(outer) ? outer[key] : undefined
  return path.split('.').reduce(step, value)
}

const textAt = (value: unknown, path: string): string => String(at(value, path) ?? '')
const countAt = (value: unknown, path: string): number => Number(at(value, path) ?? 0)

/** Reads Chat Completions, Anthropic's Messages and OpenAI's Responses. */
export function readReply(stream: string): WireReply {
  const events = [...stream.matchAll(/^data: ?(\{.*)$/gm)].flatMap(([, json = '']) => {
    try {
      return [JSON.parse(json) as unknown]
    } catch {
      // The last line of a reply that was stopped.
      return []
    }
  })
  const types = events.map(event => textAt(event, 'type'))
  const isResponses = types.some(type => type.startsWith('response.'))
  const reply = (types.includes('message_start') ? readMessages : isResponses ? readResponses : readChat)(events)
  return { ...reply, pieces: reply.pieces.filter(Boolean) }
}

function readChat(events: unknown[]): WireReply {
  const calls: WireReply['calls'] = []
  const byIndex = new Map<unknown, WireReply['calls'][number]>()
  for (const part of events.flatMap(event => at(event, 'choices.0.delta.tool_calls') ?? [])) {
    const id = textAt(part, 'id')
    const open = byIndex.get(at(part, 'index'))
    const call = open && (!id || id === open.id) ? open : { id, name: textAt(part, 'function.name'), arguments: '' }
    if (call !== open) calls.push(call)
    byIndex.set(at(part, 'index'), call)
    call.arguments += textAt(part, 'function.arguments')
  }
  const last = events.findLast(event => countAt(event, 'usage.prompt_tokens') > 0)
  const usage = {
    inputTokens: countAt(last, 'usage.prompt_tokens'),
    cachedTokens:
      countAt(last, 'usage.prompt_cache_hit_tokens') || countAt(last, 'usage.prompt_tokens_details.cached_tokens'),
    // Some servers count reasoning only in the total.
    outputTokens: Math.max(
      countAt(last, 'usage.completion_tokens'),
      countAt(last, 'usage.total_tokens') - countAt(last, 'usage.prompt_tokens'),
    ),
  }
  const pieces = events.map(event => textAt(event, 'choices.0.delta.content'))
  return { pieces, calls, usage: last ? usage : undefined }
}

function readMessages(events: unknown[]): WireReply {
  const calls = events
    .filter(event => at(event, 'content_block.type') === 'tool_use')
    .map(start => ({
      id: textAt(start, 'content_block.id'),
      name: textAt(start, 'content_block.name'),
      arguments: events
        .filter(event => at(event, 'index') === at(start, 'index'))
        .map(event => textAt(event, 'delta.partial_json'))
        .join(''),
    }))
  const counts = events.map(event => at(event, 'message.usage') ?? at(event, 'usage'))
  const latest = (name: string): number => counts.map(count => countAt(count, name)).findLast(Boolean) ?? 0
  const cachedTokens = latest('cache_read_input_tokens')
  const inputTokens = latest('input_tokens') + latest('cache_creation_input_tokens') + cachedTokens
  const isCounted = inputTokens > 0 && events.some(event => at(event, 'type') === 'message_delta')
  const usage = isCounted ? { inputTokens, cachedTokens, outputTokens: latest('output_tokens') } : undefined
  return { pieces: events.map(event => textAt(event, 'delta.text')), calls, usage }
}

function readResponses(events: unknown[]): WireReply {
  const ofType = (type: string) => events.filter(event => at(event, 'type') === `response.${type}`)
  const calls = ofType('output_item.done')
    .map(event => at(event, 'item'))
    .filter(item => at(item, 'type') === 'function_call')
    .map(item => ({ id: textAt(item, 'call_id'), name: textAt(item, 'name'), arguments: textAt(item, 'arguments') }))
  const counts = events.map(event => at(event, 'response.usage')).findLast(Boolean)
  const usage = {
    inputTokens: countAt(counts, 'input_tokens'),
    cachedTokens: countAt(counts, 'input_tokens_details.cached_tokens'),
    outputTokens: countAt(counts, 'output_tokens'),
  }
  const pieces = ofType('output_text.delta').map(event => textAt(event, 'delta'))
  return { pieces, calls, usage: counts ? usage : undefined }
}
