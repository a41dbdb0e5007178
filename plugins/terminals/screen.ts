import xterm, { type IMarker } from '@xterm/headless'
import { SIZE } from './size.ts'

const SCROLLBACK = 2000
/** As `>>> `, `(gdb) `, `Password:` and Python's `... ` end, and `Working... ` does not. */
const PROMPT = /([>:?$#]|[)\]%❯›»] |^\.\.\. ) *$/

/** What a program has drawn, kept by a terminal emulator. */
export class Screen {
  readonly #terminal = new xterm.Terminal({ ...SIZE, scrollback: SCROLLBACK, allowProposedApi: true, logLevel: 'off' })
  /** The cursor's line at the last look. */
  #seen: IMarker | undefined = this.#terminal.registerMarker()

  /** `reply` gets the answers to a program's questions, such as where the cursor is. */
  constructor(reply: (text: string) => void) {
    this.#terminal.onData(reply)
  }

  draw(bytes: Buffer, done: () => void): void {
    this.#terminal.write(bytes, done)
  }

  /** A program that fills the screen may leave the cursor anywhere. */
  get showsPrompt(): boolean {
    const { active } = this.#terminal.buffer
    const beforeCursor = active.getLine(active.baseY + active.cursorY)?.translateToString(false, 0, active.cursorX)
    return active.type === 'alternate' || PROMPT.test(beforeCursor ?? '')
  }

  peek(): string {
    return this.#textFrom(this.#terminal.buffer.active.baseY)
  }

  look(): string {
    const { type, baseY } = this.#terminal.buffer.active
    if (type === 'alternate') return this.peek()
    const seenLine = this.#seen?.line ?? baseY
    const hasLostLines = seenLine === -1 && baseY >= SCROLLBACK
    this.#seen?.dispose()
    this.#seen = this.#terminal.registerMarker()
    return (
      (hasLostLines ? '[Earlier lines were dropped.]\n' : '') + this.#textFrom(Math.max(0, Math.min(seenLine, baseY)))
    )
  }

  /** Lines that were only wrapped are joined again. */
  #textFrom(first: number): string {
    const buffer = this.#terminal.buffer.active
    let text = ''
    for (let row = first; row < buffer.length; row++) {
      const goesOn = buffer.getLine(row + 1)?.isWrapped === true
      const line = buffer.getLine(row)?.translateToString(true) ?? ''
      text += goesOn ? line : `${line.trimEnd()}\n`
    }
    return text.trimEnd()
  }
}
