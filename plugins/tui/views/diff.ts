import { visibleText } from '../../../lib/terminal-text.ts'
import { bold, dim, green, red, type Style } from '../terminal/style.ts'
import { moreLines, wrapExactly } from '../terminal/text.ts'

interface DiffLine {
  text: string
  lead?: string
  style?: Style
  isFileName?: boolean
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/
const GIT_HEADER = /^(diff --git |index [\da-f]+\.\.|={10})/

/** Spells out control characters, since a change must be seen for what it is. */
export function exact(text: string): string {
  return visibleText(text).replaceAll('\t', '    ')
}

/** A unified diff with line numbers. Text that is no diff is shown as it is. */
export function diffRows(diff: string, options: { width: number; limit?: number; nameLoneFile?: boolean }): string[] {
  const { width, limit = Number.POSITIVE_INFINITY, nameLoneFile = true } = options
  let lines = parse(diff)
  if (!nameLoneFile && lines.filter(line => line.isFileName).length === 1)
    lines = lines.filter(line => !line.isFileName)
  const rows: string[] = []
  for (const [index, { text, lead = '  ', style }] of lines.entries()) {
    if (rows.length >= limit) return [...rows.slice(0, limit), moreLines(lines.length - index)]
    for (const row of wrapExactly(exact(text.slice(0, limit * width)), { width, lead, style })) rows.push(row)
  }
  return rows
}

function parse(diff: string): DiffLine[] {
  const source = diff.replace(/\r?\n$/, '').split(/\r?\n/)
  const lines: DiffLine[] = []
  // Counting what is left of a hunk tells a removed line "-- x" from a file's header.
  const [old, fresh] = [
    { number: 0, left: 0 },
    { number: 0, left: 0 },
  ]
  for (let index = 0; index < source.length; index++) {
    const line = source[index] ?? ''
    const hunk = HUNK.exec(line)
    if (line.startsWith('\\ ')) lines.push({ text: line.slice(2), lead: ' '.repeat(8), style: dim })
    else if (old.left > 0 || fresh.left > 0) {
      const sign = line[0] ?? ' '
      lines.push(changedLine(line, sign === '-' ? old.number : fresh.number))
      for (const side of sign === '-' ? [old] : sign === '+' ? [fresh] : [old, fresh]) {
        side.number++
        side.left--
      }
    } else if (hunk) {
      if (lines.length > 0 && !lines.at(-1)?.isFileName) lines.push({ text: '⋮', lead: '    ', style: dim })
      Object.assign(old, { number: Number(hunk[1]), left: Number(hunk[2] ?? 1) })
      Object.assign(fresh, { number: Number(hunk[3]), left: Number(hunk[4] ?? 1) })
    } else if (line.startsWith('--- ') && source[index + 1]?.startsWith('+++ ')) {
      lines.push({ text: fileName(line, source[++index] ?? ''), style: bold, isFileName: true })
    } else if (!GIT_HEADER.test(line) || !source.slice(index + 1, index + 4).some(next => next.startsWith('--- '))) {
      lines.push({ text: line })
    }
  }
  return lines
}

function changedLine(line: string, number: number): DiffLine {
  const style = line[0] === '+' ? green : line[0] === '-' ? red : dim
  return { text: line.slice(1), lead: `${dim(String(number).padStart(5))} ${style(exact(line[0] ?? ' '))} `, style }
}

function fileName(...headers: [string, string]): string {
  const [before, after] = headers.map(header =>
    header
      .slice(4)
      .replace(/^[ab]\//, '')
      .trimEnd(),
  )
  if (before === '/dev/null') return `${after} (new)`
  if (after === '/dev/null') return `${before} (deleted)`
  return before === after ? `${after}` : `${before} → ${after}`
}
