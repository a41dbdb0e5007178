import { type DiffLine, diffLines } from '../../../lib/diff-lines.ts'
import { visibleText } from '../../../lib/terminal-text.ts'
import { bold, dim, green, red, type Style } from '../terminal/style.ts'
import { moreLines, wrapExactly } from '../terminal/text.ts'

/** Spells out control characters, since a change must be seen for what it is. */
export function exact(text: string): string {
  return visibleText(text).replaceAll('\t', '    ')
}

/** A unified diff with line numbers. Text that is no diff is shown as it is. */
export function diffRows(diff: string, options: { width: number; limit?: number; nameLoneFile?: boolean }): string[] {
  const { width, limit = Number.POSITIVE_INFINITY, nameLoneFile = true } = options
  let lines = diffLines(diff)
  const files = lines.filter(({ kind }) => kind === 'file')
  if (!nameLoneFile && files.length === 1) lines = lines.filter(line => line !== files[0])
  const rows: string[] = []
  for (const [index, line] of lines.entries()) {
    if (rows.length >= limit) return [...rows.slice(0, limit), moreLines(lines.length - index)]
    const { text, lead, style } = styled(line)
    for (const row of wrapExactly(exact(text.slice(0, limit * width)), { width, lead, style })) rows.push(row)
  }
  return rows
}

function styled({ kind, text, number }: DiffLine): { text: string; lead: string; style?: Style } {
  if (kind === 'note') return { text, lead: '  ' }
  if (kind === 'file') return { text, lead: '  ', style: bold }
  if (kind === 'gap') return { text, lead: '    ', style: dim }
  if (kind === 'no-newline') return { text: text.slice(2), lead: ' '.repeat(8), style: dim }
  const style = { added: green, removed: red, same: dim }[kind]
  return { text: text.slice(1), lead: `${dim(String(number).padStart(5))} ${style(text[0] ?? ' ')} `, style }
}
