/** Follows Markdown one character at a time, far enough to tell whether the next one is quoted. */
export class Quotation {
  /** The run of backticks or tildes being read. */
  #run = ''
  #runOf = ''
  #runStartsLine = false
  /** The run that opened the current code span or fence. */
  #opener = ''
  #isOnOpeningLine = false
  /** The width of the blank space that the line starts with, or undefined once anything else has come. */
  #indent: number | undefined = 0
  #isQuotedLine = false
  /** How many code spans and fences have begun, and so the number of the latest. */
  opened = 0

  get inCode(): boolean {
    return this.#opener !== ''
  }

  /** In a block quote or an indented code block. */
  get inQuotedLine(): boolean {
    return this.#isQuotedLine || (this.#indent ?? 0) >= 4
  }

  get atLineStart(): boolean {
    return this.#indent !== undefined
  }

  /**
   * Must come before `read`, and at the end: only the next character shows where a run stops. Returns the number of
   * the span or fence that the run closed, if it closed one.
   */
  peek(character: string): number | undefined {
    const run = this.#run
    if (!run || character === this.#runOf) return undefined
    this.#run = ''
    if (this.#opener && this.#closes(run)) {
      this.#opener = ''
      return this.opened
    }
    if (!this.#opener && (this.#runOf === '`' || (run.length >= 3 && this.#runStartsLine))) {
      this.#opener = run
      this.#isOnOpeningLine = true
      this.opened++
    }
    return undefined
  }

  read(character: string): void {
    if (character === '`' || character === '~') {
      if (!this.#run) this.#runStartsLine = this.atLineStart
      this.#run += character
      this.#runOf = character
    }
    if (character === '\n') this.#endLine()
    else if (this.#indent !== undefined) this.#readLineStart(character, this.#indent)
  }

  #closes(run: string): boolean {
    if (this.#opener.length < 3) return run === this.#opener
    return run.startsWith(this.#opener) && (this.#runStartsLine || this.#isOnOpeningLine)
  }

  #readLineStart(character: string, indent: number): void {
    if (character === '\r') return
    const isBlank = character === ' ' || character === '\t'
    this.#indent = isBlank ? indent + (character === ' ' ? 1 : 4) : undefined
    if (!isBlank) this.#isQuotedLine = indent >= 4 || character === '>'
  }

  #endLine(): void {
    // A blank line ends a paragraph, and with it any span that a stray backtick began.
    if (this.atLineStart && this.#opener.length < 3) this.#opener = ''
    this.#indent = 0
    this.#isQuotedLine = false
    this.#isOnOpeningLine = false
  }
}
