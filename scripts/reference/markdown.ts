export const GENERATED = '<!-- "npm run reference" writes this page from the code. Make your change there. -->'

export const code = (text: string): string => `\`${text}\``

export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map(cell => cell.replaceAll('|', '\\|')).join(' | ')} |`
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n')
}

/** Empty blocks are left out. */
export function page(blocks: string[]): string {
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}

export function linkTo(heading: string): string {
  return `[${heading}](#${heading.toLowerCase().replaceAll(' ', '-')})`
}

/** In lines of at most 130 columns. */
export function wrapped(text: string): string {
  return `${text} `.replace(/(.{1,130}) /g, '$1\n').trim()
}
