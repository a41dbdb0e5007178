/** How long an Enter that arrived together with text waits for more lines to follow it. */
const ENTER_WAIT_MS = 40
/** The silence that ends a paste. */
const PASTE_GAP_MS = 150

const isText = (key: string): boolean => (key >= ' ' ? key !== '\x7f' : key === '\r' || key === '\n' || key === '\t')

/**
 * Marks the pastes of a terminal that doesn't, so that their line breaks send nothing. Nobody types a line break and
 * more text within one read.
 */
export class PasteDetector {
  readonly #deliver: (key: string) => void
  #read: string[] = []
  #held: string[] = []
  #timer: NodeJS.Timeout | undefined

  constructor(deliver: (key: string) => void) {
    this.#deliver = deliver
  }

  push(key: string): void {
    if (this.#read.push(key) === 1) queueMicrotask(() => this.#judge(this.#read.splice(0)))
  }

  #judge(keys: string[]): void {
    clearTimeout(this.#timer)
    if (!keys.every(isText)) {
      this.#release()
      for (const key of keys) this.#deliver(key)
      return
    }
    this.#held = this.#held.concat(keys)
    if (this.#isPaste()) this.#timer = setTimeout(() => this.#release(), PASTE_GAP_MS)
    else if (this.#held.length > 1 && keys.at(-1) === '\r')
      this.#timer = setTimeout(() => this.#release(), ENTER_WAIT_MS)
    else this.#release()
  }

  #isPaste(): boolean {
    return this.#held.length > 1000 || /[\r\n][^\r\n]/.test(this.#held.join(''))
  }

  #release(): void {
    const keys = this.#isPaste() ? [`\x1b[200~${this.#held.join('')}\x1b[201~`] : this.#held
    this.#held = []
    for (const key of keys) this.#deliver(key)
  }
}
