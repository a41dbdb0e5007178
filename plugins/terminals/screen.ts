import xterm, { type IMarker } from '@xterm/headless'
import { SIZE } from './size.ts'

const SCROLLBACK = 2000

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

  /** A prompt leaves the cursor in the middle of a line. A program that fills the screen may leave it anywhere. */
  get showsPrompt(): boolean {
    const { cursorX, type } = this.#terminal.buffer.active
    return cursorX > 0 || type === 'alternate'
  }

  look(): string {
    const { type, baseY } = this.#terminal.buffer.active
    if (type === 'alternate') return this.#textFrom(0)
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
