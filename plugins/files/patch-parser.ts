import { oneLine } from '../../lib/terminal-text.ts'
import { type Step, withLf } from './lines.ts'
import { refusal } from './wording.ts'

export interface Chunk {
  /** The texts after `@@`: lines to pass, in order, before looking for the steps. */
  anchors: string[]
  steps: Step[]
  atEnd: boolean
}

export type Operation =
  | { type: 'add'; path: string; content: string }
  | { type: 'delete'; path: string }
  | { type: 'update'; path: string; moveTo?: string; chunks: Chunk[] }

interface Line {
  text: string
  number: number
}

const HEADER = /^\*\*\* (Add|Update|Delete) File:\s*(\S.*)$/
const MOVE = /^\*\*\* Move to:\s*(\S.*)$/
const HEADERS = '"*** Add File: PATH", "*** Update File: PATH" or "*** Delete File: PATH"'

export function parsePatch(input: string): Operation[] {
  const sections: { header: Line; kind: string; path: string; body: Line[] }[] = []
  for (const line of envelopeBody(input)) {
    const open = sections.at(-1)
    // In an update, a leading space makes a context line, even of one that looks like a header.
    const isContext = open?.kind === 'Update' && line.text.startsWith(' ')
    const [, kind, path] = (!isContext && HEADER.exec(line.text.trim())) || []
    if (kind && path) sections.push({ header: line, kind, path, body: [] })
    else if (open) open.body.push(line)
    else if (line.text.trim() !== '') throw invalid(line, `Expected ${HEADERS}.`)
  }
  if (sections.length === 0) throw refusal('The patch names no file.', `Start each file with ${HEADERS}.`)

  return sections.map(({ header, kind, path, body }): Operation => {
    const lines = withoutTrailingBlanks(body)
    if (kind === 'Add') return { type: 'add', path, content: lines.map(addedLine).join('') }
    if (kind === 'Update') return { type: 'update', path, ...parseUpdate(header, lines) }
    if (lines[0]) throw invalid(lines[0], 'Nothing follows "*** Delete File" but the next file.')
    return { type: 'delete', path }
  })
}

function envelopeBody(input: string): Line[] {
  let lines = withLf(input)
    .trim()
    .split('\n')
    .map((text, index) => ({ text, number: index + 1 }))
  const fence = /^(?:apply_patch\s*)?<<-?\s*(['"]?)(\w+)\1$/.exec(lines[0]?.text.trim() ?? '')?.[2]
  if (fence && lines.at(-1)?.text.trim() === fence) lines = withoutTrailingBlanks(lines.slice(1, -1))
  if (lines[0]?.text.trim() !== '*** Begin Patch') {
    throw refusal('The patch does not start with "*** Begin Patch".', "Use the format in this tool's description.")
  }
  if (lines.at(-1)?.text.trim() !== '*** End Patch') {
    throw refusal('The patch does not end with "*** End Patch", so it may be cut off.', 'Send the whole patch again.')
  }
  return lines.slice(1, -1)
}

function withoutTrailingBlanks(lines: Line[]): Line[] {
  return lines.slice(0, lines.findLastIndex(line => line.text !== '') + 1)
}

function addedLine(line: Line): string {
  if (line.text !== '' && !line.text.startsWith('+')) throw invalid(line, 'Start each line of a new file with "+".')
  return `${line.text.slice(1)}\n`
}

function parseUpdate(header: Line, body: Line[]): { moveTo?: string; chunks: Chunk[] } {
  const moveTo = MOVE.exec(body[0]?.text.trim() ?? '')?.[1]
  const chunks: Chunk[] = []
  for (const line of body.slice(moveTo ? 1 : 0)) {
    const isAnchor = line.text.startsWith('@@')
    let chunk = chunks.at(-1)
    if (line.text === '' && (!chunk || chunk.atEnd)) continue
    if (!chunk || chunk.atEnd || (isAnchor && chunk.steps.length > 0)) {
      chunk = { anchors: [], steps: [], atEnd: false }
      chunks.push(chunk)
    }
    if (isAnchor) chunk.anchors.push(...anchorOf(line.text))
    else if (line.text.trimEnd() === '*** End of File') chunk.atEnd = true
    else chunk.steps.push(stepOf(line))
  }
  const changesText = chunks.some(chunk => chunk.steps.some(step => step.sign !== ' '))
  if (!changesText && !moveTo) throw invalid(header, 'Follow it with lines that start with "-" or "+".')
  return { moveTo, chunks: chunks.filter(chunk => chunk.steps.length > 0) }
}

/** Models slip into unified diff headers. Their line numbers are unreliable, and their text is often cut short. */
function anchorOf(line: string): string[] {
  const text = line.slice(2).replace(/^ /, '')
  return /^\s*(@@\s*)?$|^-\d+(,\d+)? \+\d+(,\d+)? @@/.test(text) ? [] : [text]
}

function stepOf(line: Line): Step {
  const sign = line.text[0] ?? ' '
  if (sign === ' ' || sign === '-' || sign === '+') return { sign, text: `${line.text.slice(1)}\n` }
  throw invalid(line, 'Start each line of an update with a space (context), "-", "+" or "@@".')
}

function invalid({ text, number }: Line, hint: string): Error {
  return refusal(`Line ${number} of the patch is not valid: ${JSON.stringify(oneLine(text, 120))}.`, hint)
}
