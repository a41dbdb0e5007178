import { ProcessTerminal } from './kit.ts'
import { PasteDetector } from './paste.ts'
import { ScrollingFrames } from './scrolling.ts'
import { titleCode } from './signals.ts'

const FOCUS = { report: '\x1b[?1004h', stopReporting: '\x1b[?1004l', gained: '\x1b[I', lost: '\x1b[O' }
/** A terminal that saves no titles goes back to its default at an empty one. */
const TITLE = { save: '\x1b[22;2t', restore: `${titleCode('')}\x1b[23;2t` }
/** In a terminal that never tells of its focus, the user counts as away after so long without a key. */
const AWAY_MS = 30_000

export class Terminal extends ProcessTerminal {
  readonly #frames = new ScrollingFrames()
  #hasFocus: boolean | undefined
  #lastKeyAt = Date.now()
  /** Undefined while the window has its own title. */
  #title: string | undefined
  #isStarted = false

  get isUserAway(): boolean {
    return this.#hasFocus === undefined ? Date.now() - this.#lastKeyAt > AWAY_MS : !this.#hasFocus
  }

  override start(onInput: (key: string) => void, onResize: () => void): void {
    const detector = new PasteDetector(onInput)
    super.start(key => {
      if (key === FOCUS.gained || key === FOCUS.lost) this.#hasFocus = key === FOCUS.gained
      else this.#lastKeyAt = Date.now()
      detector.push(key)
    }, onResize)
    this.#isStarted = true
    super.write(FOCUS.report)
  }

  override stop(): void {
    if (this.#isStarted) super.write(FOCUS.stopReporting + (this.#title === undefined ? '' : TITLE.restore))
    this.#isStarted = false
    this.#title = undefined
    super.stop()
  }

  override write(data: string): void {
    super.write(this.#frames.rewrite(data))
  }

  override setTitle(title: string): void {
    if (!this.#isStarted || title === this.#title) return
    super.write((this.#title === undefined ? TITLE.save : '') + titleCode(title))
    this.#title = title
  }
}
