import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch } from 'diff'
import type { Change } from './disk.ts'
import { isBinary, markedEncoding } from './encoding.ts'
import { countNewlines, splitLines } from './lines.ts'

const CONTEXT = 3
const TIMEOUT_MS = 250
/** Beyond these nobody could read a diff, and making and logging it would cost far more than the change itself. */
const MAX_LINES = 200_000
const MAX_CHARACTERS = 2 ** 21

export interface Diff {
  text: string
  /** Such as `+3 -1`. */
  summary: string
}

/** A unified diff of what is really on disk: carriage returns and byte order marks are part of the lines. */
export function diffOf(changes: Change[]): Diff {
  const diffs = changes.map(diffOfFile)
  const text = diffs.map(diff => diff.text).join('')
  if (diffs.some(diff => !diff.hunks)) return { text, summary: 'too large for a diff' }
  const lines = diffs.flatMap(({ hunks = [] }) => hunks.flatMap(hunk => hunk.lines))
  const count = (sign: string): string => sign + lines.filter(line => line.startsWith(sign)).length
  return { text, summary: `${count('+')} ${count('-')}` }
}

function diffOfFile({ name, before, after }: Change): { text: string; hunks?: StructuredPatchHunk[] } {
  const label = (side: string): string => (name.startsWith('/') ? name : `${side}/${name}`)
  const [oldFileName, newFileName] = [before ? label('a') : '/dev/null', after ? label('b') : '/dev/null']
  if ([before, after].some(bytes => bytes && isBinary(bytes))) {
    return { text: `Binary files ${oldFileName} and ${newFileName} differ\n`, hunks: [] }
  }
  const hunks = hunksBetween(textOf(before), textOf(after))
  const names = { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined }
  const text = hunks && formatPatch({ ...names, hunks }, FILE_HEADERS_ONLY)
  if (text !== undefined && text.length <= MAX_CHARACTERS) return { text, hunks }
  return { text: `Files ${oldFileName} and ${newFileName} differ over too much to show\n` }
}

function textOf(bytes: Buffer | undefined): string {
  return bytes ? new TextDecoder(markedEncoding(bytes), { ignoreBOM: true }).decode(bytes) : ''
}

/** Undefined if the changes span too many lines. */
function hunksBetween(oldText: string, newText: string): StructuredPatchHunk[] | undefined {
  const { head, tail } = equalEnds(oldText, newText)
  const middle = (text: string): string => text.slice(head, text.length - tail)
  const [before, after] = [middle(oldText), middle(newText)]
  if (Math.max(countNewlines(before), countNewlines(after)) > MAX_LINES) return undefined
  const options = { context: CONTEXT, timeout: TIMEOUT_MS }
  const shortest = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined
  const hunks = shortest?.hunks ?? wholesale(splitLines(before), splitLines(after))
  const skipped = countNewlines(oldText.slice(0, head))
  return hunks.map(hunk => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }))
}

/** The lengths of the whole lines at each end that no hunk needs, so that a small change to a huge file is quick. */
function equalEnds(before: string, after: string): { head: number; tail: number } {
  const shorter = Math.min(before.length, after.length)
  let head = 0
  let tail = 0
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) head++
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  let lastNewline = head
  let end = before.length - tail
  for (let line = 0; line <= CONTEXT; line++) {
    lastNewline = lastNewline > 0 ? before.lastIndexOf('\n', lastNewline - 1) : -1
    end = before.indexOf('\n', end) + 1 || before.length
  }
  return { head: lastNewline + 1, tail: before.length - end }
}

/** A true diff, though not the shortest: every line is removed and added. */
function wholesale(before: string[], after: string[]): StructuredPatchHunk[] {
  const signed = (sign: string, lines: string[]): string[] =>
    lines.flatMap(line =>
      line.endsWith('\n') ? [sign + line.slice(0, -1)] : [sign + line, '\\ No newline at end of file'],
    )
  const lines = signed('-', before).concat(signed('+', after))
  return lines.length > 0 ? [{ oldStart: 1, oldLines: before.length, newStart: 1, newLines: after.length, lines }] : []
}
