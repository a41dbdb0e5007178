const OPEN = '<think>'
const CLOSE = '</think>'

interface Sink {
  text(text: string): void
  reasoning(text: string): void
  /** All that was given to `text` has turned out to be reasoning. */
  wasReasoning(text: string): void
}

/** Separates the reasoning that local servers leave in the text, between `<think>` tags or before a lone `</think>`. */
export class ThinkTags {
  readonly #sink: Sink
  /** `unsure`: text so far, unless a lone closing tag follows. `gap`: the blank lines after the closing tag. */
  #state: 'start' | 'thinking' | 'unsure' | 'gap' | 'text' = 'start'
  readonly #startsInThought: boolean
  #held = ''
  #shown = ''

  constructor(sink: Sink, startsInThought: boolean) {
    this.#sink = sink
    this.#startsInThought = startsInThought
  }

  /** The server sends reasoning in a field of its own, so any tags in its text are just text. */
  disable(): void {
    if (this.#state === 'start') this.#state = 'text'
  }

  push(piece: string): void {
    const text = this.#held + piece
    this.#held = ''
    if (this.#state === 'start') this.#start(text)
    else if (this.#state === 'thinking') this.#think(text)
    else if (this.#state === 'unsure') this.#watch(text)
    else if (this.#state === 'text') this.#sink.text(text)
    else if (text.trim()) this.#continueAs('text', text.trimStart())
  }

  end(): void {
    this.#sink[this.#state === 'thinking' ? 'reasoning' : 'text'](this.#held)
    this.#held = ''
  }

  #continueAs(state: 'thinking' | 'unsure' | 'gap' | 'text', text: string): void {
    this.#state = state
    this.push(text)
  }

  #start(text: string): void {
    // The bound keeps a run of blank deltas from being held, and scanned, without end.
    const lead = /^\s{0,16}/.exec(text)?.[0].length ?? 0
    if (text.startsWith(OPEN, lead)) this.#continueAs('thinking', text.slice(lead + OPEN.length))
    else if (OPEN.startsWith(text.slice(lead))) this.#held = text
    else this.#continueAs(this.#startsInThought ? 'thinking' : 'unsure', text)
  }

  #think(text: string): void {
    const at = text.indexOf(CLOSE)
    this.#sink.reasoning(at < 0 ? this.#holdStartOf(CLOSE, text) : text.slice(0, at))
    if (at >= 0) this.#continueAs('gap', text.slice(at + CLOSE.length))
  }

  /** Only a tag that ends its line, outside any code fence or call, is taken for the end of reasoning. */
  #watch(text: string): void {
    const at = text.indexOf(`${CLOSE}\n`)
    const before = at < 0 ? this.#holdStartOf(`${CLOSE}\n`, text) : text.slice(0, at)
    this.#shown += before
    this.#sink.text(before)
    if (at < 0) return
    const isQuoted = this.#shown.split('```').length % 2 === 0 || /<think>|DSML/.test(this.#shown)
    if (!isQuoted) this.#sink.wasReasoning(this.#shown)
    this.#continueAs(isQuoted ? 'text' : 'gap', text.slice(isQuoted ? at : at + CLOSE.length))
  }

  /** Keeps back an ending that may grow into `tag`, and returns the rest. */
  #holdStartOf(tag: string, text: string): string {
    const at = text.lastIndexOf('<')
    if (at < 0 || !tag.startsWith(text.slice(at))) return text
    this.#held = text.slice(at)
    return text.slice(0, at)
  }
}
