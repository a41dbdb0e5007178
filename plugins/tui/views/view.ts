// A plugin's view, as rows of the terminal.
import { blockText, type View, type ViewBlock } from '../../../lib/view.ts'
import { visibleWidth } from '../terminal/kit.ts'
import { bold } from '../terminal/style.ts'
import { clean, clip, flat, pad, wrap, wrapExactly } from '../terminal/text.ts'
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

/** Where it does not fit, the widest columns give way. */
function tableRows(table: (string | number)[][], width: number): string[] {
  const cells = table.map(row => row.map(cell => flat(String(cell))))
  const widest = (column: number): number =>
    cells.reduce((most, row) => Math.max(most, visibleWidth(row[column] ?? '')), 1)
  const wanted = cells[0]?.map((_, column) => widest(column)) ?? []
  let cap = width
  const total = (): number => wanted.reduce((sum, size) => sum + Math.min(size, cap) + LEAD.length, 0)
  while (cap > 3 && total() > width) cap--
  return cells.map((row, index) => {
    const line = row.map((cell, column) => LEAD + pad(clip(cell, cap), Math.min(cap, wanted[column] ?? 0))).join('')
    return clip(index === 0 ? bold(line.trimEnd()) : line.trimEnd(), width)
  })
}
