import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch } from 'diff'
import type { Change } from './disk.ts'
import { isBinary, markedEncoding } from './encoding.ts'
import { splitLines } from './lines.ts'

const CONTEXT = 3
const TIMEOUT_MS = 250

export interface Diff {
  text: string
  added: number
  removed: number
}

/** A unified diff of what is really on disk: carriage returns and byte order marks are part of the lines. */
export function diffOf(changes: Change[]): Diff {
  const diff = { text: '', added: 0, removed: 0 }
  for (const { name, before, after } of changes) {
    const label = (side: string): string => (name.startsWith('/') ? name : `${side}/${name}`)
    const [oldFileName, newFileName] = [before ? label('a') : '/dev/null', after ? label('b') : '/dev/null']
    if ([before, after].some(bytes => bytes && isBinary(bytes))) {
      diff.text += `Binary files ${oldFileName} and ${newFileName} differ\n`
      continue
    }
    const hunks = hunksBetween(linesOf(before), linesOf(after))
    diff.text += formatPatch(
      { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks },
      FILE_HEADERS_ONLY,
    )
    for (const line of hunks.flatMap(hunk => hunk.lines)) {
      if (line.startsWith('+')) diff.added++
      if (line.startsWith('-')) diff.removed++
    }
  }
  return diff
}

function linesOf(bytes: Buffer | undefined): string[] {
  return bytes ? splitLines(new TextDecoder(markedEncoding(bytes), { ignoreBOM: true }).decode(bytes)) : []
}

/** Leaves out the equal start and end first, so that a small change to a huge file is quick and exact. */
function hunksBetween(before: string[], after: string[]): StructuredPatchHunk[] {
  const shorter = Math.min(before.length, after.length)
  let head = 0
  let tail = 0
  while (head < shorter && before[head] === after[head]) head++
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  const skipped = Math.max(0, head - CONTEXT)
  const middle = (lines: string[]): string[] => lines.slice(skipped, lines.length - Math.max(0, tail - CONTEXT))
  const [oldLines, newLines] = [middle(before), middle(after)]
  const shortest =
    shorter === 0
      ? undefined
      : structuredPatch('', '', oldLines.join(''), newLines.join(''), '', '', { context: CONTEXT, timeout: TIMEOUT_MS })
  const hunks =
    shortest?.hunks ?? wholesale(oldLines, newLines, { head: head - skipped, tail: Math.min(tail, CONTEXT) })
  return hunks.map(hunk => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }))
}

/** A true diff, though not the shortest: all between the equal `head` and `tail` lines is removed and added. */
function wholesale(
  before: string[],
  after: string[],
  { head, tail }: { head: number; tail: number },
): StructuredPatchHunk[] {
  const signed = (sign: string, lines: string[]): string[] =>
    lines.flatMap(line =>
      line.endsWith('\n') ? [sign + line.slice(0, -1)] : [sign + line, '\\ No newline at end of file'],
    )
  const lines = signed(' ', before.slice(0, head)).concat(
    signed('-', before.slice(head, before.length - tail)),
    signed('+', after.slice(head, after.length - tail)),
    signed(' ', before.slice(before.length - tail)),
  )
  return lines.length > 0 ? [{ oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length, lines }] : []
}
