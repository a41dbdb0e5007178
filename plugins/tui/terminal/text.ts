import { homedir } from 'node:os'
import { plainText } from '../../../lib/terminal-text.ts'
import { getGraphemeSegmenter, sliceByColumn, visibleWidth, wrapTextWithAnsi } from './kit.ts'
import { dim, type Style } from './style.ts'

export const SEPARATOR = ' · '

/** Text from outside, ready to be styled and laid out. */
export function clean(text: string): string {
  return plainText(text).replaceAll('\t', '    ')
}

/** Text from outside, on one line. */
export function flat(text: string): string {
  return clean(text.slice(0, 2000)).replace(/\s+/g, ' ').trim()
}

export function clip(line: string, width: number): string {
  if (visibleWidth(line) <= width) return line
  const reset = line.includes('\x1b') ? '\x1b[0m' : ''
  return `${sliceByColumn(line, 0, Math.max(0, width - 1), true)}…${reset}`
}

export function pad(line: string, width: number): string {
  return line + ' '.repeat(Math.max(0, width - visibleWidth(line)))
}

interface Layout {
  width: number
  /** Goes before the first row; the others are indented to match. */
  lead?: string
  style?: Style
}

function indented(rows: string[], { lead = '', style = text => text }: Layout): string[] {
  const indent = ' '.repeat(visibleWidth(lead))
  return rows.map((row, index) => (index === 0 ? lead : indent) + style(row))
}

/** At least one wide character always fits. */
function roomIn({ width, lead = '' }: Layout): number {
  return Math.max(2, width - visibleWidth(lead))
}

/** Wraps prose between words. */
export function wrap(text: string, layout: Layout): string[] {
  return indented(wrapTextWithAnsi(text, roomIn(layout)), layout)
}

/** Wraps one unstyled line at the edge, and keeps every space: for commands and code. */
export function wrapExactly(line: string, layout: Layout): string[] {
  const room = roomIn(layout)
  if (visibleWidth(line) <= room) return indented([line], layout)
  const rows: string[] = []
  let [row, used] = ['', 0]
  // In pieces, since the segmenter takes quadratic time on a long string.
  for (const piece of line.match(/[\s\S]{1,500}/gu) ?? []) {
    for (const { segment } of getGraphemeSegmenter().segment(piece)) {
      const cells = visibleWidth(segment)
      if (used + cells > room) {
        rows.push(row)
        ;[row, used] = ['', 0]
      }
      row += segment
      used += cells
    }
  }
  return indented([...rows, row], layout)
}

/** The first `limit` rows, and a hint at the rest. */
export function fold(rows: string[], limit: number): string[] {
  return rows.length <= limit + 1 ? rows : [...rows.slice(0, limit), moreLines(rows.length - limit)]
}

export function moreLines(count: number): string {
  return dim(`  … ${count} more ${count === 1 ? 'line' : 'lines'} (ctrl+o)`)
}

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000)
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`
}

export function shortPath(path: string): string {
  const home = homedir()
  return flat(`${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path)
}
