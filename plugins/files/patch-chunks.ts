import { fitIndentation } from './indent.ts'
import { applySteps, endingOf, type Step, textsOf, withFinalNewline } from './lines.ts'
import { LineFinder, nearestHint } from './match.ts'
import type { Chunk } from './patch-parser.ts'
import { refusal } from './wording.ts'

/** Applies an update's chunks in order. Each takes the first match after the one before. */
export function applyChunks(text: string, chunks: Chunk[], options: { exactOnly: boolean }): string {
  return withFinalNewline(text, lines => {
    const finder = new LineFinder(lines, options)
    const endingAt = (index: number): string => endingOf(lines.at(index)) || '\n'
    let result = ''
    let appended = ''
    let copied = 0
    for (const [index, chunk] of chunks.entries()) {
      const label = `Chunk ${index + 1}`
      const from = passAnchors(chunk, { lines, finder, from: copied, label })
      if (chunk.steps.every(step => step.sign === '+')) {
        appended += applySteps(chunk.steps, [], endingAt(-1))
        continue
      }
      const { at, steps, matched } = place(chunk, { lines, finder, from, label })
      result += lines.slice(copied, at).join('') + applySteps(steps, matched, endingAt(at))
      copied = at + matched.length
    }
    return result + lines.slice(copied).join('') + appended
  })
}

interface Search {
  lines: string[]
  finder: LineFinder
  from: number
  label: string
}

function passAnchors({ anchors, steps }: Chunk, { lines, finder, from, label }: Search): number {
  let position = from
  for (const anchor of anchors) {
    let [at = -1] = finder.find([anchor], { from: position })
    // Models often give only the start of a long line, such as a function's name.
    if (at === -1) at = lines.findIndex((line, index) => index >= position && line.trim().startsWith(anchor.trim()))
    if (at === -1) {
      const hint = 'After "@@", give a line of the file that comes after the previous chunk, or nothing.'
      throw refusal(`${label}: the line ${JSON.stringify(anchor)} was not found.`, hint)
    }
    position = at + 1
  }
  // They also repeat the anchor as the chunk's first line.
  const isRepeated = anchors.length > 0 && textsOf(steps, ' -')[0]?.trim() === lines[position - 1]?.trim()
  return isRepeated ? position - 1 : position
}

function place(chunk: Chunk, search: Search): { at: number; steps: Step[]; matched: string[] } {
  const { lines, finder, from, label } = search
  // A blank last line may be context, or only a gap before the next chunk.
  const last = chunk.steps.at(-1)
  const readings = last?.sign === ' ' && last.text === '\n' ? [chunk.steps, chunk.steps.slice(0, -1)] : [chunk.steps]
  for (const reading of readings) {
    const wanted = textsOf(reading, ' -')
    const [at] = finder.find(wanted, { from: chunk.atEnd ? Math.max(from, lines.length - wanted.length) : from })
    if (at === undefined || wanted.length === 0) continue
    const matched = lines.slice(at, at + wanted.length)
    const steps = fitIndentation(reading, matched)
    if (steps) return { at, steps, matched }
  }
  const where = chunk.atEnd
    ? ' at the end of the file'
    : from > 0
      ? ` after line ${from} (chunks go in file order)`
      : ''
  throw refusal(
    `${label}: its context and "-" lines were not found${where}.`,
    nearestHint(lines, textsOf(chunk.steps, ' -')),
  )
}
