import { startOf } from '../../lib/cut.ts'
import type { FileDiff } from './changes.ts'

const MAX_LINE = 1000

/**
 * The diff for the model, in pieces of at most `bytes`. A file stays in one piece if it can. Each line has its number in
 * the new file, since models count lines badly.
 */
export function partsOf(diffs: FileDiff[], bytes: number): string[] {
  const parts: string[] = []
  let room = 0
  const begin = (): void => {
    parts.push('')
    room = bytes
  }
  const add = (line: string): void => {
    parts[parts.length - 1] += `${line}\n`
    room -= sizeOf([line])
  }
  for (const { file, fate, hunks } of diffs) {
    const heading = `=== ${file}${fate ? ` (${fate})` : ''}`
    const lines = numbered(hunks)
    const size = sizeOf([heading, ...lines])
    if (room < (size <= bytes ? size : sizeOf([heading, ...lines.slice(0, 20)]))) begin()
    add(heading)
    for (const line of lines) {
      if (sizeOf([line]) > room) {
        begin()
        add(`${heading}, continued`)
      }
      add(line)
    }
  }
  return parts
}

function sizeOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0)
}

function numbered(hunks: string): string[] {
  let next = 0
  return hunks
    .split('\n')
    .filter(line => /^[-+ @]/.test(line))
    .map(whole => {
      const line = whole.length > MAX_LINE ? `${startOf(whole, MAX_LINE)} [cut]` : whole.replace(/\r$/, '')
      const [, first, context] = /^@@ \S+ \+(\d+)\S* @@(.*)/s.exec(line) ?? []
      if (first === undefined) return `${line.startsWith('-') ? '' : next++}\t${line}`
      next = Number(first)
      return `@@${context}`
    })
}
