/** A line of a unified diff, as a front end shows it. `gap` parts two hunks, and `note` is any other text. */
export interface DiffLine {
  kind: 'file' | 'gap' | 'added' | 'removed' | 'same' | 'no-newline' | 'note'
  /** That of a hunk's line begins with its sign. */
  text: string
  /** In the old file for a removed line, and otherwise in the new one. */
  number?: number
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/
const GIT_HEADER = /^(diff --git |index [\da-f]+\.\.|(new|deleted) file mode 100644$|={10})/

/** Reads any text, where a patch parser would refuse a diff that was cut short or has prose around it. */
export function diffLines(diff: string): DiffLine[] {
  const source = diff.replace(/\r?\n$/, '').split(/\r?\n/)
  const lines: DiffLine[] = []
  let hunk: Hunk | undefined
  for (let index = 0; index < source.length; index++) {
    const [text = '', ...following] = source.slice(index, index + 4)
    const inHunk = hunk?.take(text)
    const header = HUNK.exec(text)
    if (inHunk) lines.push(inHunk)
    else if (hunk && text.startsWith('\\ ')) lines.push({ kind: 'no-newline', text })
    else if (header) {
      if (lines.length > 0 && lines.at(-1)?.kind !== 'file') lines.push({ kind: 'gap', text: '⋮' })
      hunk = new Hunk(header)
    } else if (text.startsWith('--- ') && following[0]?.startsWith('+++ ')) {
      lines.push({ kind: 'file', text: fileHeading(text, following[0]) })
      index++
    } else if (!GIT_HEADER.test(text) || !following.some(next => next.startsWith('--- '))) {
      lines.push({ kind: 'note', text })
    }
  }
  return lines
}

/** Counts lines against the hunk's header, which is all that tells a removed line "-- x" from a file's header. */
class Hunk {
  readonly #old: { next: number; end: number }
  readonly #new: { next: number; end: number }

  constructor([, oldStart, oldCount = '1', newStart, newCount = '1']: RegExpExecArray) {
    this.#old = { next: Number(oldStart), end: Number(oldStart) + Number(oldCount) }
    this.#new = { next: Number(newStart), end: Number(newStart) + Number(newCount) }
  }

  /** Undefined if the line is not the hunk's. */
  take(text: string): DiffLine | undefined {
    const [wantsOld, wantsNew] = [this.#old, this.#new].map(({ next, end }) => next < end)
    const sign = text[0] ?? ' '
    if (sign === '-' && wantsOld) return { kind: 'removed', text, number: this.#old.next++ }
    if (sign === '+' && wantsNew) return { kind: 'added', text, number: this.#new.next++ }
    if (sign !== ' ' || !wantsOld) return undefined
    this.#old.next++
    return { kind: 'same', text, number: this.#new.next++ }
  }
}

function fileHeading(...headers: [string, string]): string {
  const [before = '', after = ''] = headers.map(header =>
    header
      .slice(4)
      .replace(/^[ab]\//, '')
      .trimEnd(),
  )
  if (before === '/dev/null') return `${after} (new)`
  if (after === '/dev/null') return `${before} (deleted)`
  return before === after ? after : `${before} → ${after}`
}
