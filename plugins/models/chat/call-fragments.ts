import { asCount, asRecord, asText, parseJson } from '../json.ts'
import { checkCallCount, type ReplySize } from '../reply-limits.ts'

export interface DraftCall {
  id: string
  name: string
  arguments: string
  /** Gemini's thought signature. */
  extra?: unknown
}

/** Joins the streamed pieces of tool calls. No one field can be trusted: servers omit, repeat and vary each. */
export class CallFragments {
  readonly calls: DraftCall[] = []
  readonly #byIndex = new Map<number | undefined, DraftCall>()
  readonly #size: ReplySize

  constructor(size: ReplySize) {
    this.#size = size
  }

  /** Returns whether the fragment added anything. */
  add(value: unknown): boolean {
    const fragment = asRecord(value)
    const { name, input, arguments: given = input } = asRecord(fragment.function ?? fragment.custom ?? fragment)
    const text = typeof given === 'string' ? given : given == null ? '' : JSON.stringify(given)
    const piece = { id: asText(fragment.id), name: asText(name), arguments: text }
    const index = asCount(fragment.index)
    let call = this.#byIndex.get(index) ?? (index === undefined ? this.calls.at(-1) : undefined)
    const isNew = !call || startsAnother(call, piece)
    if (!call || isNew) {
      call = { id: '', name: '', arguments: '' }
      checkCallCount(this.calls.push(call))
    }
    this.#byIndex.set(index, call)
    const extra = call.extra == null && fragment.extra_content ? JSON.stringify(fragment.extra_content) : ''
    this.#size.add(text.length + extra.length + (call.id ? 0 : piece.id.length) + (call.name ? 0 : piece.name.length))
    call.id ||= piece.id
    call.name ||= piece.name
    call.arguments += piece.arguments
    call.extra ??= fragment.extra_content
    return isNew || piece.arguments !== ''
  }
}

function startsAnother(call: DraftCall, piece: DraftCall): boolean {
  if (!piece.name || !call.name) return false
  if (piece.name !== call.name || (piece.id && call.id && piece.id !== call.id)) return true
  // The same name and no telling id: a second call only if the first is whole and new arguments begin.
  return piece.arguments.startsWith('{') && parseJson(call.arguments) !== undefined
}
