import { readFileSync } from 'node:fs'
import { statIfReachable } from './peek.ts'

export const MAX_SOURCE_BYTES = 1_000_000

const UTF16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** A source file as parsers want it: no byte order mark, and lines that end in LF. Undefined if missing, huge or binary. */
export function sourceText(file: string): string | undefined {
  const entry = statIfReachable(file)
  if (!entry?.isFile() || entry.size > MAX_SOURCE_BYTES) return undefined
  try {
    const bytes = readFileSync(file)
    const text = new TextDecoder(UTF16_MARKS[bytes.toString('hex', 0, 2)]).decode(bytes)
    return text.includes('\0') ? undefined : text.replace(/\r\n?/g, '\n')
  } catch {
    return undefined
  }
}
