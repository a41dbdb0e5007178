// What a plugin shows, as JSON that every front end can draw. It runs in a browser too, so checking one is in view-schema.ts.
import { columns } from './columns.ts'

/** All of its text is plain: no markup or escape code in it is obeyed. */
export type ViewBlock =
  | { type: 'text'; text: string }
  | { type: 'table'; columns: string[]; rows: (string | number)[][] }
  /** A unified diff. */
  | { type: 'diff'; diff: string }
  /** Each address is http or https. */
  | { type: 'links'; links: { url: string; label?: string }[] }

/** Blocks, shown one below the other. */
export type View = ViewBlock[]

export function blockText(block: ViewBlock): string {
  switch (block.type) {
    case 'text':
      return block.text
    case 'table':
      return columns([block.columns, ...block.rows].map(row => row.map(cell => String(cell).replace(/\s+/g, ' '))))
    case 'diff':
      return block.diff.replace(/\n$/, '')
    case 'links':
      return block.links.map(({ url, label }) => (label ? `${label}: ${url}` : url)).join('\n')
  }
}

export function viewText(view: View): string {
  return view.map(blockText).join('\n\n')
}
