// A plugin's view, as rows of the terminal.
import { blockText, type View, type ViewBlock } from '../../../lib/view.ts'
import { visibleWidth } from '../terminal/kit.ts'
import { bold } from '../terminal/style.ts'
import { clean, pad, wrap, wrapExactly } from '../terminal/text.ts'
import { diffRows } from './diff.ts'

const LEAD = '  '

export function viewRows(view: View, width: number): string[] {
  return view.flatMap((block, index) => [...(index > 0 ? [''] : []), ...blockRows(block, width)])
}

function blockRows(block: ViewBlock, width: number): string[] {
  if (block.type === 'diff') return diffRows(block.diff, { width })
  if (block.type === 'table') return tableRows([block.columns, ...block.rows], width)
  const text = clean(blockText(block))
  if (block.type === 'text') return wrap(text, { width, lead: LEAD })
  return text.split('\n').flatMap(line => wrapExactly(line, { width, lead: LEAD }))
}

/** One that does not fit becomes a paragraph for each row, so that nothing is cut. */
function tableRows(table: (string | number)[][], width: number): string[] {
  const [titles = [], ...rows] = table.map(row => row.map(cell => clean(String(cell)).replace(/\s+/g, ' ')))
  const widths = titles.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, visibleWidth(row[column] ?? '')), visibleWidth(title)),
  )
  const line = (row: string[]): string => row.map((cell, column) => LEAD + pad(cell, widths[column] ?? 0)).join('')
  if (visibleWidth(line(titles)) <= width)
    return [bold(line(titles).trimEnd()), ...rows.map(row => line(row).trimEnd())]
  const field = (cell: string, column: number): string[] =>
    cell ? wrap(`${bold(`${titles[column]}:`)} ${cell}`, { width, lead: LEAD }) : []
  return rows.flatMap((row, index) => [...(index > 0 ? [''] : []), ...row.flatMap(field)])
}
