import { visibleText } from '../../lib/terminal-text.ts'

const MAX_ITEM_BYTES = 90
/** Enough for `, and 1000000 more`. */
const COUNT_BYTES = 18

/** The text on one line of at most so many bytes. */
export function shortened(text: string, bytes: number): string {
  const line = visibleText(text)
    .replace(/\s/g, ' ')
    .replace(/<(?=[\s/]*untrusted)/gi, '‹')
  if (Buffer.byteLength(line) <= bytes) return line
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(bytes - Buffer.byteLength('…')))
  return `${line.slice(0, read)}…`
}

/** As many of the first items as fit, and how many do not. */
export function listed(items: string[], bytes: number): string {
  const shown: string[] = []
  let room = bytes - COUNT_BYTES
  for (const item of items) {
    const short = shortened(item, MAX_ITEM_BYTES)
    room -= Buffer.byteLength(short) + ', '.length
    if (room < 0) return `${shown.join(', ')}, and ${items.length - shown.length} more`
    shown.push(short)
  }
  return shown.join(', ')
}
