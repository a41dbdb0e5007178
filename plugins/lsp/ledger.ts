import { addedProblems, type Checked, type Problem } from '../../lib/problems.ts'

export interface Change {
  path: string
  before: Checked
  now: Checked
  /** The model hears of this file from the `syntax` row, and the server's errors would only repeat that. */
  isWithheld: boolean
}

/**
 * Decides which of one server's errors are news to one session. One error can hide others, as a syntax error hides type
 * errors, and those are still old when they come back. So until all added errors are mended, it keeps how each file stood.
 */
export class Ledger {
  readonly #earlier = new Map<string, Checked>()
  readonly #withheld = new Set<string>()

  news(changes: Change[]): (Problem & { path: string })[] {
    const keyOf = ({ line, column, message }: Problem): string => `${line}:${column} ${message}`
    let isMended = true
    const news = changes.flatMap(({ path, before, now, isWithheld }) => {
      const earlier = this.#earlier.get(path) ?? before
      this.#earlier.set(path, earlier)
      const unmended = addedProblems(earlier, now)
      isMended &&= unmended.length === 0
      // What was withheld is told with the next change of its file.
      const isOwed = before.text !== now.text && this.#withheld.delete(path)
      if (isWithheld) this.#withheld.add(path)
      const added = new Set((isOwed ? unmended : addedProblems(before, now)).map(keyOf))
      const told = isWithheld ? [] : unmended.filter(problem => added.has(keyOf(problem)))
      return told.map(problem => ({ ...problem, path })).sort((a, b) => a.line - b.line || a.column - b.column)
    })
    if (isMended) this.#earlier.clear()
    return news
  }
}
