import { endOf, startOf } from './cut.ts'

/** How far up a program can go to redraw, as on a tall screen. */
const OPEN_LINES = 200
/** A terminal would have wrapped a longer line, and could not go back to its start. */
const MAX_LINE = 4096
const MAX_COLUMN = 500

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what a terminal acts on
const ACTS = /[\r\x08\x1b]/
/** A control sequence with its numbers and letter, a string such as a title or link, any other escape, or one key. */
const CONTROL =
  /\x1b\[([0-?]{0,64})[ -/]?([@-~])|\x1b[\]P_^][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)|\x1b[ -/]?[0-~]?|[\r\n\x08]/g
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}[ -/]?|[\]P_^][^\x07\x1b\n]{0,4096}\x1b?|[ -/])?$/
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: these are what a terminal acts on

/**
 * Turns a stream of output into what a terminal would show in the end: no colour codes, and only the last frame of
 * whatever was redrawn. Unlike a terminal emulator it has no width, so tabs, long lines and all else stay as they are.
 */
export class TerminalOutput {
  #lines = ['']
  #row = 0
  #column = 0
  #unfinished = ''
  #settled = ''

  /** Returns the text that can no longer change. */
  push(piece: string): string {
    const text = this.#unfinished + piece
    if (this.#isAtEnd && !ACTS.test(text)) this.#append(text)
    else {
      this.#unfinished = UNFINISHED.exec(text)?.[0] ?? ''
      this.#interpret(text.slice(0, text.length - this.#unfinished.length))
    }
    this.#settle(this.#lines.length - OPEN_LINES)
    const settled = this.#settled
    this.#settled = ''
    return settled
  }

  /** Returns the rest, and starts afresh. */
  flush(): string {
    while (this.#lines.length - 1 > this.#row + 1 && this.#lines.slice(-2).join('') === '') this.#lines.pop()
    const rest = this.#lines.join('\n')
    this.#lines = ['']
    this.#row = 0
    this.#column = 0
    return rest
  }

  get #line(): string {
    return this.#lines[this.#row] ?? ''
  }

  get #isAtEnd(): boolean {
    return this.#row === this.#lines.length - 1 && this.#column === this.#line.length
  }

  /** Most output is plain, and there may be a great deal of it, so only its last lines are split. */
  #append(text: string): void {
    let start = text.length
    for (let count = 0; count < OPEN_LINES && start > 0; count++) start = text.lastIndexOf('\n', start - 1)
    if (start > 0) this.#settled += this.flush() + text.slice(0, start + 1)
    const [first = '', ...others] = text.slice(start > 0 ? start + 1 : 0).split('\n')
    this.#print(first)
    for (const line of others) {
      this.#nextLine()
      this.#print(line)
    }
  }

  #interpret(text: string): void {
    let at = 0
    for (const { 0: control, 1: numbers, 2: letter, index } of text.matchAll(CONTROL)) {
      this.#print(text.slice(at, index))
      at = index + control.length
      if (letter) this.#obey(letter, Number.parseInt(numbers ?? '', 10) || 0)
      else if (control === '\n') this.#nextLine()
      else if (control === '\r') this.#column = 0
      else if (control === '\b') this.#obey('D', 1)
    }
    this.#print(text.slice(at))
  }

  #print(text: string): void {
    if (!text) return
    const line = this.#line
    const end = this.#column + text.length
    this.#lines[this.#row] = startOf(line, this.#column).padEnd(this.#column) + text + endOf(line, line.length - end)
    this.#column = end
    if (end > MAX_LINE) this.#settled += this.flush()
  }

  #nextLine(): void {
    this.#column = 0
    if (++this.#row === this.#lines.length) this.#lines.push('')
  }

  #obey(letter: string, number: number): void {
    const count = number || 1
    if (letter === 'A' || letter === 'F') this.#row = Math.max(0, this.#row - count)
    else if (letter === 'B' || letter === 'E') this.#row = Math.min(this.#lines.length - 1, this.#row + count)
    else if (letter === 'C') this.#column += Math.min(count, MAX_COLUMN)
    else if (letter === 'D') this.#column = Math.max(0, this.#column - count)
    else if (letter === 'G') this.#column = Math.min(count - 1, MAX_COLUMN)
    else if (letter === 'K') this.#eraseInLine(number)
    else if (letter === 'J' && number === 0) this.#eraseBelow()
    // A watcher clears the screen before each run. What it printed before is kept, as a terminal's scrollback keeps it.
    else if (letter === 'H' && this.#line) this.#nextLine()
    if (letter === 'E' || letter === 'F') this.#column = 0
    this.#column = Math.min(this.#column, MAX_LINE)
  }

  #eraseInLine(part: number): void {
    const line = this.#line
    const after = endOf(line, line.length - this.#column - 1)
    const kept = [startOf(line, this.#column), after ? after.padStart(line.length) : '', '']
    this.#lines[this.#row] = kept[part] ?? line
  }

  #eraseBelow(): void {
    this.#eraseInLine(0)
    this.#lines.length = this.#row + 1
  }

  #settle(count: number): void {
    const lines = this.#lines.splice(0, Math.min(count, this.#row))
    this.#row -= lines.length
    if (lines.length > 0) this.#settled += `${lines.join('\n')}\n`
  }
}

/** The same, for a whole text. */
export function asOnTerminal(text: string): string {
  const terminal = new TerminalOutput()
  return terminal.push(text) + terminal.flush()
}
