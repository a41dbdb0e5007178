// A notebook as the model reads and edits it: each cell under a heading, and its outputs after it, cut short.
import { endOf, startOf } from '../../lib/cut.ts'
import { asOnTerminal } from '../../lib/terminal-output.ts'
import type { Notebook, Output } from './notebook-json.ts'

export const HOW_TO_ADD = 'Start a new cell with the line <<< cell: code >>> or <<< cell: markdown >>>.'

const HEADING = /^<<< cell(?: (\d+))?: (code|markdown|raw) >>>$/
const OUTPUT = '<<< output >>>'
const GUTTER = '|'
const MAX_OUTPUT = 2000

/** A cell as the text has it. */
export interface TextCell {
  /** Absent from a new one's heading. */
  number: string | undefined
  type: string
  source: string
  output?: string
}

export function textOfCells({ cells }: Notebook): string {
  const lines = cells.flatMap(({ cell_type: type, source, outputs = [] }, at) => {
    const shown = outputs.length > 0 ? shortened(outputs.map(textOfOutput).join('\n')).split('\n') : []
    const below = shown.length > 0 ? [OUTPUT, ...shown.map(line => `${GUTTER} ${line}`)] : []
    return [`<<< cell ${at + 1}: ${type} >>>`, source, ...below]
  })
  return lines.map(line => `${line}\n`).join('')
}

export function startsWithCell(text: string): boolean {
  return HEADING.test(text.trimStart().split('\n', 1)[0]?.trimEnd() ?? '')
}

/** Throws, naming the line, if some of the text belongs to no cell. */
export function cellsIn(text: string): TextCell[] {
  const cells: (Omit<TextCell, 'source'> & { lines: string[] })[] = []
  for (const [at, line] of text.replace(/\n$/, '').split('\n').entries()) {
    const [, number, type] = HEADING.exec(line.trimEnd()) ?? []
    const cell = cells.at(-1)
    if (type) cells.push({ number, type, lines: [] })
    else if (cell && line === OUTPUT) cell.output = ''
    else if (cell && cell.output === undefined) cell.lines.push(line)
    else if (cell && line.startsWith(GUTTER)) cell.output += line
    else if (line.trim()) throw new Error(`Line ${at + 1} would be in no cell's source. ${HOW_TO_ADD}`)
  }
  return cells.map(({ lines, ...cell }) => ({ ...cell, source: lines.join('\n') }))
}

function textOfOutput({ text, data = {}, ename, evalue, traceback }: Output): string {
  const pictures = Object.keys(data).filter(type => type.startsWith('image/') || !data['text/plain'])
  const error = ename && (traceback?.join('\n') || `${ename}: ${evalue}`)
  const parts = [text, data['text/plain'], error, ...pictures.map(type => `[${type}]`)]
  return asOnTerminal(parts.filter(Boolean).join('\n')).trimEnd()
}

function shortened(text: string): string {
  if (text.length <= MAX_OUTPUT) return text
  const [head, tail] = [startOf(text, MAX_OUTPUT / 2), endOf(text, MAX_OUTPUT / 2)]
  return `${head}\n[${text.length - head.length - tail.length} characters omitted]\n${tail}`
}
