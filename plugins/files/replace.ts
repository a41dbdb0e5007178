import { diffArrays } from 'diff'
import type { Decoded } from './encoding.ts'
import { fitIndentation } from './indent.ts'
import {
  applySteps,
  countNewlines,
  endingOf,
  type Step,
  splitLines,
  textsOf,
  withFinalNewline,
  withLf,
} from './lines.ts'
import { COPY_EXACTLY, LineFinder, MAX_LOOSE_LINES, nearestHint } from './match.ts'
import { occurrences } from './occurrences.ts'
import type { EditArgs } from './parameters.ts'
import { refusal } from './wording.ts'

export interface Replaced {
  text: string
  count: number
  /** The old text was found only by ignoring whitespace or punctuation style. */
  isLoose: boolean
}

interface Limits {
  exactOnly: boolean
  maxLength: number
}

const MATCHES_NAMED = 5
const MAX_REPLACED = 100_000

/** The `edit` tool's change to a text. Line endings never decide a match. */
export function replaceText(file: Decoded, edit: Omit<EditArgs, 'path'>, { exactOnly, maxLength }: Limits): Replaced {
  const [before, after] = [withLf(edit.old_string), withLf(edit.new_string)]
  if (before === after) {
    throw refusal('old_string and new_string are the same, line endings aside.', 'Give the changed text as new_string.')
  }
  const flat = withLf(file.text)
  // Overlapping matches are as ambiguous as separate ones.
  const search = edit.replace_all ? { most: MAX_REPLACED + 1, overlapping: false } : { most: MATCHES_NAMED }
  const starts = occurrences(flat, before, search)
  if (starts.length === 0) {
    const text = replaceLoosely(file.text, { before, after, exactOnly: exactOnly || edit.replace_all === true })
    return { text, count: 1, isLoose: true }
  }
  if (starts.length > 1 && !edit.replace_all) throw ambiguous(starts.map(at => countNewlines(flat.slice(0, at)) + 1))
  if (starts.length > MAX_REPLACED)
    throw refusal(`old_string matches over ${MAX_REPLACED} times.`, 'Use a shell command.')
  if (flat.length + starts.length * (after.length - before.length) > maxLength) {
    throw refusal('The result would be too large for this tool.', 'Use a shell command.')
  }
  if (file.encoding === 'unknown') requireWholeCharacters(flat, starts)
  return { text: replaceAt(file.text, { starts, before, after }), count: starts.length, isLoose: false }
}

/** In GBK, Big5 and Shift JIS, the second byte of a character can look like ASCII. */
function requireWholeCharacters(text: string, starts: number[]): void {
  if (!starts.some(at => at > 0 && /^[\x81-\xfe][0-9@-~]/.test(text.slice(at - 1, at + 1)))) return
  throw refusal(
    'The file is not UTF-8, and old_string may start in the middle of a character.',
    'Start it at a space or at the beginning of a line.',
  )
}

/** `starts` count each CRLF as one character. */
function replaceAt(
  text: string,
  { starts, before, after }: { starts: number[]; before: string; after: string },
): string {
  const steps = stepsBetween(before, after)
  const realIndex = realIndexer(text)
  let result = ''
  let copied = 0
  let newline = -1
  let ending = '\n'
  for (const flatStart of starts) {
    const [start, end] = [realIndex(flatStart), realIndex(flatStart + before.length)]
    if (newline < start) {
      const following = text.indexOf('\n', start)
      newline = following === -1 ? text.length : following
      ending = text[(following === -1 ? text.lastIndexOf('\n') : following) - 1] === '\r' ? '\r\n' : '\n'
    }
    result += text.slice(copied, start) + applySteps(steps, splitLines(text.slice(start, end)), ending)
    copied = end
  }
  return result + text.slice(copied)
}

/** Maps rising indexes in `withLf(text)` to indexes in `text`. */
function realIndexer(text: string): (flatIndex: number) => number {
  let passed = 0
  let next = text.indexOf('\r\n')
  return flatIndex => {
    while (next !== -1 && next - passed < flatIndex) {
      passed++
      next = text.indexOf('\r\n', next + 2)
    }
    return flatIndex + passed
  }
}

function replaceLoosely(text: string, edit: { before: string; after: string; exactOnly: boolean }): string {
  if (countNewlines(text) > MAX_LOOSE_LINES) throw refusal('old_string was not found.', COPY_EXACTLY)
  // The match is of whole lines, so the model's last line takes in the rest of the file's.
  const tail = edit.before.endsWith('\n') ? '' : '\n'
  const steps = stepsBetween(edit.before + tail, edit.after + tail)
  const wanted = textsOf(steps, ' -')
  return withFinalNewline(text, lines => {
    const isSearchable = !edit.exactOnly && edit.before.trim() !== ''
    const starts = isSearchable ? new LineFinder(lines, edit).find(wanted, { most: MATCHES_NAMED }) : []
    if (starts.length > 1) throw ambiguous(starts.map(at => at + 1))
    const [at = -1] = starts
    const matched = lines.slice(at, at + wanted.length)
    const fitted = at === -1 ? undefined : fitIndentation(steps, matched)
    if (!fitted) throw refusal('old_string was not found.', nearestHint(lines, wanted))
    return lines.toSpliced(at, wanted.length, applySteps(fitted, matched, endingOf(matched[0]))).join('')
  })
}

function stepsBetween(before: string, after: string): Step[] {
  const [oldLines, newLines] = [splitLines(before), splitLines(after)]
  const parts = diffArrays(oldLines, newLines, { maxEditLength: 1000 }) ?? [
    { value: oldLines, removed: true, added: false },
    { value: newLines, removed: false, added: true },
  ]
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text): Step => ({ sign: added ? '+' : removed ? '-' : ' ', text })),
  )
}

function ambiguous(lineNumbers: number[]): Error {
  const more = lineNumbers.length === MATCHES_NAMED ? ', and maybe more' : ''
  return refusal(
    `old_string matches more than once (at lines ${lineNumbers.join(', ')}${more}).`,
    'Add surrounding lines to make it unique, or give the exact text and set replace_all.',
  )
}
