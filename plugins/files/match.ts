import { withoutEnding } from './lines.ts'
import { occurrences } from './occurrences.ts'

/** Ever looser ways to compare lines. */
const KEYS: ((line: string) => string)[] = [
  withoutEnding,
  line => line.trimEnd(),
  line => line.trim(),
  line => foldPunctuation(line).trim(),
]

/** A longer file gets only exact matches, and no hint: each looser way is one more copy of all its lines. */
export const MAX_LOOSE_LINES = 200_000
export const COPY_EXACTLY = 'Read the file, and copy the text exactly, without the line numbers.'

const SHOWN_LINES = 20
const SHOWN_CHARACTERS = 300

function foldPunctuation(line: string): string {
  if (!/\P{ASCII}/u.test(line)) return line
  return line
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/\p{Zs}/gu, ' ')
}

/** Finds runs of whole lines in one file. */
export class LineFinder {
  readonly #lines: string[]
  readonly #exactOnly: boolean
  readonly #keyed: string[][] = []

  constructor(lines: string[], { exactOnly }: { exactOnly: boolean }) {
    this.#lines = lines
    this.#exactOnly = exactOnly || lines.length > MAX_LOOSE_LINES
  }

  /** The first indexes, from `from` on, at which `wanted` starts under the strictest comparison that finds it. */
  find(wanted: string[], { from = 0, most = 1 }: { from?: number; most?: number }): number[] {
    for (const [level, key] of KEYS.slice(0, this.#exactOnly ? 1 : undefined).entries()) {
      this.#keyed[level] ??= this.#lines.map(key)
      const found = occurrences(this.#keyed[level], wanted.map(key), { from, most })
      if (found.length > 0) return found
    }
    return []
  }
}

/** What to try after a failed match: the part of the file most like `wanted`, with its real whitespace. */
export function nearestHint(lines: string[], wanted: string[]): string {
  const at = lines.length > MAX_LOOSE_LINES ? undefined : nearest(lines, wanted)
  if (at === undefined) return COPY_EXACTLY
  const shown = lines
    .slice(at, at + Math.min(wanted.length, SHOWN_LINES))
    .map((line, index) => `${at + index + 1}\t${JSON.stringify(withoutEnding(line).slice(0, SHOWN_CHARACTERS))}`)
  return `Copy the text exactly. The nearest lines, quoted to show their whitespace:\n${shown.join('\n')}`
}

/** Each line of the file that resembles a wanted line votes for the start that would line the two up. */
function nearest(lines: string[], wanted: string[]): number | undefined {
  const squeezed = (line: string): string => line.replace(/\s+/g, '').toLowerCase()
  const offsets = new Map(wanted.map((line, offset) => [squeezed(line), offset]))
  const votes = new Float64Array(lines.length)
  let best: number | undefined
  for (const [index, key] of lines.map(squeezed).entries()) {
    const offset = offsets.get(key)
    if (offset === undefined || key === '') continue
    const at = Math.max(0, index - offset)
    votes[at] = (votes[at] ?? 0) + key.length
    if (best === undefined || (votes[at] ?? 0) > (votes[best] ?? 0)) best = at
  }
  if (best !== undefined) return best
  const opening = squeezed(wanted[0] ?? '').slice(0, 12)
  const at = opening === '' ? -1 : lines.findIndex(line => squeezed(line).includes(opening))
  return at === -1 ? undefined : at
}
