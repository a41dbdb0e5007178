import { columns } from '../../../lib/columns.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import type { Report } from './summary.ts'
import { sectionsOf, TABLE_CAPTION, tableOf, totalsOf } from './wording.ts'

const MAX_LINE = 400

export function reportText(report: Report): string {
  // A model chooses the names of the tools that it calls.
  const sections = sectionsOf(report).map(({ title, lines }) =>
    [title, ...lines.map(line => `  ${oneLine(line, MAX_LINE)}`)].join('\n'),
  )
  return [columns(tableOf(report)), TABLE_CAPTION, ...sections, totalsOf(report)].join('\n\n')
}
