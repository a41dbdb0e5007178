import type { Position } from './api.ts'
import { PAGE_CHARACTERS } from './wording.ts'

/** Takes a file's text piece by piece, and keeps only one page of numbered lines. */
export class Page {
  readonly rows: string[] = []
  /** Where the next page starts, once this one is full. */
  next: Position | undefined
  readonly #start: Position
  readonly #limit: number
  #room = PAGE_CHARACTERS
  #line = 1
  /** The length of the current line so far, and the part of it that may be shown. */
  #length = 0
  #kept = ''

  constructor(start: Position, limit: number) {
    this.#start = start
    this.#limit = limit
  }

  /** After `end`, how many lines there were. */
  get lineCount(): number {
    return this.#line - 1
  }

  add(text: string): void {
    let from = 0
    for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', from)) {
      this.#take(text, from, end)
      this.#endLine()
      from = end + 1
    }
    this.#take(text, from, text.length)
  }

  end(): void {
    if (this.#length > 0) this.#endLine()
  }

  get #collecting(): boolean {
    return !this.next && this.#line >= this.#start.line
  }

  get #column(): number {
    return this.#line === this.#start.line ? this.#start.column : 1
  }

  #take(text: string, from: number, end: number): void {
    const skipped = Math.max(0, this.#column - 1 - this.#length)
    this.#length += end - from
    if (!this.#collecting) return
    this.#kept += text.slice(from + skipped, end)
    if (this.#kept.length > this.#room) this.#overflow()
  }

  /** A line that does not fit waits for the next page, unless it fills a page alone. */
  #overflow(): void {
    const shown = this.rows.length > 0 ? '' : this.#kept.slice(0, this.#room).replace(/\p{Cs}$/u, '')
    if (shown) this.rows.push(`${this.#line}\t${shown}`)
    this.next = { line: this.#line, column: this.#column + shown.length }
  }

  #endLine(): void {
    if (this.#collecting && this.rows.length === this.#limit) this.next = { line: this.#line, column: 1 }
    if (this.#collecting) {
      const row = `${this.#line}\t${this.#kept.replace(/\r$/, '')}`
      this.rows.push(row)
      this.#room -= row.length + 1
    }
    this.#line++
    this.#length = 0
    this.#kept = ''
  }
}
