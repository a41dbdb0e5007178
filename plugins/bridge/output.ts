import { randomUUID } from 'node:crypto'
import type { Usage } from '../models/api.ts'
import type { ApiError } from './errors.ts'

export type Emit = (type: string, fields: object) => void

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`
const textPart = (text: string): object => ({ type: 'output_text', text, annotations: [] })
const ID_PREFIXES: Record<string, string> = { reasoning: 'rs', function_call: 'fc', custom_tool_call: 'ctc' }

/** Builds one response, and emits the stream events that tell of each step. */
export class Output {
  readonly #emit: Emit
  readonly #head: object
  readonly #items: object[] = []
  #nextIndex = 0
  #message: { item_id: string; output_index: number; content_index: 0 } | undefined

  constructor(model: string, emit: Emit) {
    this.#emit = emit
    this.#head = { id: newId('resp'), object: 'response', created_at: Math.floor(Date.now() / 1000), model }
  }

  announce(type: 'response.created' | 'response.in_progress'): void {
    this.#emit(type, { response: { ...this.#head, status: 'in_progress', output: [] } })
  }

  addText(delta: string): void {
    if (!this.#message) {
      const [id, output_index] = [newId('msg'), this.#nextIndex++]
      this.#message = { item_id: id, output_index, content_index: 0 }
      const item = { id, type: 'message', role: 'assistant', status: 'in_progress', content: [] }
      this.#emit('response.output_item.added', { output_index, item })
      this.#emit('response.content_part.added', { ...this.#message, part: textPart('') })
    }
    this.#emit('response.output_text.delta', { ...this.#message, delta })
  }

  /** Clients keep only the items that are done, so the text of a failed attempt is withdrawn by never finishing it. */
  discardText(): void {
    this.#message = undefined
  }

  endText(text: string): void {
    if (!this.#message) this.addText(text)
    const [place, part] = [this.#message, textPart(text)]
    this.#emit('response.output_text.done', { ...place, text })
    this.#emit('response.content_part.done', { ...place, part })
    const item = { id: place?.item_id, type: 'message', role: 'assistant', status: 'completed', content: [part] }
    this.#items.push(item)
    this.#emit('response.output_item.done', { output_index: place?.output_index, item })
  }

  addItem(fields: { type: string; [field: string]: unknown }): void {
    const item = { id: newId(ID_PREFIXES[fields.type] ?? 'item'), ...fields, status: 'completed' }
    const event = { output_index: this.#nextIndex++, item }
    this.#items.push(item)
    this.#emit('response.output_item.added', event)
    this.#emit('response.output_item.done', event)
  }

  /** Returns the whole response. */
  finish(status: 'completed' | 'incomplete', usage: Usage): object {
    const response = {
      ...this.#head,
      status,
      output: this.#items,
      error: null,
      incomplete_details: status === 'incomplete' ? { reason: 'max_output_tokens' } : null,
      usage: {
        input_tokens: usage.inputTokens,
        input_tokens_details: { cached_tokens: usage.cachedTokens },
        output_tokens: usage.outputTokens,
        output_tokens_details: { reasoning_tokens: usage.reasoningTokens },
        total_tokens: usage.inputTokens + usage.outputTokens,
      },
    }
    this.#emit(`response.${status}`, { response })
    return response
  }

  fail(error: ApiError): void {
    this.#emit('response.failed', { response: { ...this.#head, status: 'failed', output: [], error: error.body } })
  }
}
