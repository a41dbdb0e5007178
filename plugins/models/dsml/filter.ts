import type { ToolSchema } from '../api.ts'
import { type LeakedCall, parseBlock, startOf } from './markup.ts'
import { Quotation } from './quotation.ts'

/** Each block copies the text after it, so their number is bounded. A block may hold any number of calls. */
const MAX_BLOCKS = 100

export interface Leaked {
  /** The last of the text to show. */
  text: string
  calls: LeakedCall[]
  /** There was markup that cannot be run. Then there are no calls, and none of it is in the text. */
  broken: boolean
}

/** Takes DeepSeek's tool-call markup out of streamed text. How the text is cut into pieces makes no difference. */
export class DsmlFilter {
  readonly #tools: readonly ToolSchema[]
  readonly #quotation = new Quotation()
  #ready = ''
  /** From a `<` that may begin a marker. */
  #candidate = ''
  #candidateMayBeBare = false
  /** From a marker inside code. It is shown once the code closes, since an open fence may hide a real call. */
  #quoted: { text: string; code: number } | undefined
  /** From an unquoted marker to the end of the stream. */
  #block: { text: string; form: 'marked' | 'bare' } | undefined
  #allowBare: boolean

  constructor(tools: readonly ToolSchema[]) {
    this.#tools = tools
    this.#allowBare = tools.length > 0
  }

  /** Returns the text that is now safe to show. */
  push(text: string): string {
    let index = 0
    while (index < text.length && !this.#block) this.#read(text.charAt(index++))
    if (this.#block) this.#block.text += text.slice(index)
    const ready = this.#ready
    this.#ready = ''
    return ready
  }

  end(): Leaked {
    const calls: LeakedCall[] = []
    let text = ''
    for (let blocks = 0; this.#block; blocks++) {
      const { text: held, form } = this.#block
      const parsed = blocks < MAX_BLOCKS ? parseBlock(held, form, this.#tools) : undefined
      this.#block = undefined
      if (!parsed && form === 'marked') return { text, calls: [], broken: true }
      // Tags with no marker that make no call are ordinary text.
      if (!parsed) this.#allowBare = false
      for (const call of parsed?.calls ?? []) calls.push(call)
      text += this.push(parsed ? held.slice(parsed.end).trimStart() : held)
    }
    this.#advance('')
    const isCutInMarker = /[D｜‖]/.test(this.#candidate)
    if (this.#quoted || isCutInMarker) return { text, calls: [], broken: true }
    return { text: text + this.#ready + this.#candidate, calls, broken: false }
  }

  #read(character: string): void {
    if (this.#candidate) {
      this.#extendCandidate(character)
      return
    }
    this.#advance(character)
    const { inCode, inQuotedLine, atLineStart } = this.#quotation
    if (character === '<' && !this.#quoted && (inCode || !inQuotedLine)) {
      this.#candidate = character
      this.#candidateMayBeBare = this.#allowBare && atLineStart && !inCode
    } else {
      this.#emit(character)
    }
  }

  #extendCandidate(character: string): void {
    const before = this.#candidate
    const start = startOf(before + character, this.#candidateMayBeBare)
    this.#candidate = start === 'maybe' ? before + character : ''
    if (start === 'maybe') return
    if (start !== 'no' && !this.#quotation.inCode) {
      this.#block = { text: before + character, form: start }
      return
    }
    if (start !== 'no') this.#quoted = { text: '', code: this.#quotation.opened }
    for (const held of before) this.#emit(held)
    this.#read(character)
  }

  /** Settles what `next` shows about the code around it, and releases quoted markup whose code has closed. */
  #advance(next: string): void {
    const closedCode = this.#quotation.peek(next)
    if (!this.#quoted || closedCode !== this.#quoted.code) return
    this.#ready += this.#quoted.text
    this.#quoted = undefined
  }

  #emit(character: string): void {
    this.#quotation.read(character)
    if (this.#quoted) this.#quoted.text += character
    else this.#ready += character
  }
}
