import { reasoningOf, textOf } from '../../../kit/content.ts'
import type { AdapterReply, Attempt, ReplyPart } from '../api.ts'
import { finishOf } from '../endings.ts'
import { failure } from '../failures.ts'
import { asList, asRecord, asText } from '../json.ts'
import type { ReplyBuilder } from '../openai/exchange.ts'
import { readUsage } from '../openai/usage.ts'
import { checkCallCount, ReplySize } from '../reply-limits.ts'
import { hasContent, noteUnused } from '../unused.ts'
import type { Kept } from './request.ts'

type Item = Record<string, unknown>

/** An item as far as it has streamed. */
interface Draft {
  item: Item
  streamed: string
  isDone: boolean
}

const GAP = '\n\n'
const ENDS = ['response.completed', 'response.incomplete', 'response.failed', 'response.cancelled']
/** The type of item that each kind of delta belongs to. */
const DELTAS: Record<string, string> = {
  'response.output_text.delta': 'message',
  'response.refusal.delta': 'message',
  'response.reasoning_summary_text.delta': 'reasoning',
  'response.reasoning_text.delta': 'reasoning',
  'response.reasoning.delta': 'reasoning',
  'response.function_call_arguments.delta': 'function_call',
}

/** Builds one reply from the events of the Responses API. Deltas are for show; the finished items are the reply. */
export class Assembler implements ReplyBuilder {
  readonly #attempt: Attempt
  readonly #options: { stopReasons: string[] }
  readonly #size = new ReplySize()
  readonly #drafts = new Map<unknown, Draft>()
  readonly #shown = { text: '', reasoning: '' }
  #calls = 0
  #response: Item | undefined

  constructor(attempt: Attempt, options: { stopReasons: string[] }) {
    this.#attempt = attempt
    this.#options = options
  }

  get hasEnded(): boolean {
    return this.#response !== undefined
  }

  get usage(): AdapterReply['usage'] {
    return readUsage(asRecord(this.#response?.usage))
  }

  add(event: Item): void {
    const type = asText(event.type)
    if (event.object === 'response') this.#response = event
    else if (ENDS.includes(type)) this.#response = { status: type.split('.')[1], ...asRecord(event.response) }
    else if (type === 'response.output_item.added' || type === 'response.output_item.done') this.#addItem(event)
    else if (Object.hasOwn(DELTAS, type)) this.#addDelta(event, DELTAS[type] ?? '')
    else if (type === 'response.reasoning_summary_part.added' && event.summary_index) this.#show('reasoning', GAP)
  }

  finish(): AdapterReply {
    const response = this.#response
    if (!response) throw failure('the stream was cut off before it finished', { retryable: true })
    const reason = asText(asRecord(response.incomplete_details).reason) || asText(response.status)
    const finish = finishOf(reason === 'failed' ? 'error' : reason, this.#options)
    const content: ReplyPart[] = []
    for (const item of this.#items(response)) content.push(...this.#partsOf(item, content))
    this.#showWhole(content)
    return { content, finish, usage: this.usage }
  }

  #addItem({ type, output_index: index, item: given }: Item): void {
    const item = asRecord(given)
    const key = index ?? item.id ?? item.call_id ?? this.#drafts.size
    const known = this.#drafts.get(key)
    if (!known && item.type === 'function_call') checkCallCount(++this.#calls)
    this.#size.add(Math.max(1, JSON.stringify(item).length - (known?.streamed.length ?? 0)))
    this.#drafts.set(key, { item, streamed: known?.streamed ?? '', isDone: type === 'response.output_item.done' })
    this.#attempt.onProgress()
  }

  #addDelta({ item_id: id, output_index: index, delta }: Item, type: string): void {
    const text = asText(delta)
    const draft = this.#drafts.get(index ?? id) ?? { item: { type }, streamed: '', isDone: false }
    this.#drafts.set(index ?? id, draft)
    this.#size.add(text.length)
    if (type === 'function_call') this.#attempt.onProgress()
    else {
      const kind = type === 'message' ? 'text' : 'reasoning'
      this.#show(kind, text && !draft.streamed && this.#shown[kind] ? GAP + text : text)
    }
    draft.streamed += text
  }

  #show(type: 'text' | 'reasoning', text: string): void {
    this.#shown[type] += text
    this.#attempt.onDelta({ type, text })
  }

  /** A server need not stream every item, and may take back one that it never finishes. */
  #showWhole(content: ReplyPart[]): void {
    const text = textOf(content)
    const reasoning = reasoningOf(content)
    if (!text.startsWith(this.#shown.text)) {
      this.#attempt.onDelta({ type: 'discard' })
      Object.assign(this.#shown, { text: '', reasoning: '' })
    }
    if (!this.#shown.reasoning) this.#show('reasoning', reasoning)
    this.#show('text', text.slice(this.#shown.text.length))
  }

  /** Some servers repeat the items at the end, some give them only there, and some never finish the last. */
  #items(response: Item): Item[] {
    const output = asList(response.output).map(asRecord)
    const drafts = [...this.#drafts.values()]
    const encrypted = new Map(drafts.map(({ item }) => [item.id, item.encrypted_content]))
    if (output.length > 0) {
      return output.map(item => ({ ...item, encrypted_content: item.encrypted_content ?? encrypted.get(item.id) }))
    }
    const isReplaced = ({ item, isDone }: Draft): boolean =>
      !isDone && item.type === 'message' && drafts.some(other => other.isDone && other.item.type === 'message')
    return drafts.filter(draft => !isReplaced(draft)).map(draft => (draft.isDone ? draft.item : unfinished(draft)))
  }

  #partsOf(item: Item, earlier: ReplyPart[]): ReplyPart[] {
    const { connection, model } = this.#attempt.request
    const kept = (data: Kept): ReplyPart => ({ type: 'opaque', connection, data })
    const words = (type: 'text' | 'reasoning', text: string): ReplyPart[] =>
      text ? [{ type, text: earlier.some(part => part.type === type) ? GAP + text : text }] : []
    if (item.type === 'function_call') {
      const text = typeof item.arguments === 'string' ? item.arguments : JSON.stringify(item.arguments ?? {})
      return [{ type: 'call', id: asText(item.call_id), name: asText(item.name), arguments: text }]
    }
    if (item.type === 'message') {
      const text = words('text', asText(item.content) || this.#textsOf(item.content).join(''))
      return item.phase && text.length > 0 ? [kept({ phase: asText(item.phase) }), ...text] : text
    }
    if (item.type !== 'reasoning') {
      noteUnused(this.#attempt, item.type)
      return []
    }
    const text = this.#textsOf(item.content).join('') || this.#textsOf(item.summary).join(GAP)
    const reasoning = replayable(item)
    return [...words('reasoning', text), ...(reasoning ? [kept({ reasoning, model })] : [])]
  }

  #textsOf(parts: unknown): string[] {
    return asList(parts)
      .map(asRecord)
      .map(({ type, text, refusal, annotations }) => {
        if (typeof (text ?? refusal) !== 'string') noteUnused(this.#attempt, type)
        if (hasContent(annotations)) noteUnused(this.#attempt, 'annotations')
        return asText(text ?? refusal)
      })
  }
}

function unfinished({ item, streamed }: Draft): Item {
  if (item.type === 'function_call') return { ...item, arguments: streamed || item.arguments }
  if (!streamed) return item
  return { ...item, [item.type === 'reasoning' ? 'summary' : 'content']: [{ type: 'summary_text', text: streamed }] }
}

/** An id alone would name something that the provider has not stored. Open models give their reasoning in the clear. */
function replayable({ id, summary, content, encrypted_content }: Item): object | undefined {
  const clear = hasContent(content) && { content }
  if (encrypted_content) return { type: 'reasoning', id, summary: asList(summary), ...clear, encrypted_content }
  return clear ? { type: 'reasoning', summary: asList(summary), ...clear } : undefined
}
