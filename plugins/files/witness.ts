import { closeSync, fstatSync, lstatSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { openToRead } from '../../lib/pinned.ts'
import { isInside } from '../../lib/real-path.ts'

// ripgrep follows no link, unless a command swaps one in while it walks, and it may be swapped out again by the time
// that a hit arrives. Any swap moves a change time, which no command can set.

/** File times advance in ticks, of whole seconds on some disks. */
const TICK_MS = 20
const COARSE_TICK_MS = 2000
const MAX_BYTES = 2 ** 27

/** Returns a test of whether a line, as ripgrep printed it, is from the file that is really at `path`. */
export function witness(path: string, { cwd, since }: { cwd: string; since: number }): (line: string) => boolean {
  try {
    if (isStill(path, cwd, since)) return () => true
    const text = plain(reread(path))
    return line => text.includes(plain(line.replace(/^\d+[:-]| \[\.\.\. [^\]]*\]$/g, '')))
  } catch {
    return () => false
  }
}

function isStill(path: string, cwd: string, since: number): boolean {
  if (isInside(path, cwd)) return true
  const entry = lstatSync(path)
  const tick = entry.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS
  return !entry.isSymbolicLink() && entry.ctimeMs < since - tick && isStill(dirname(path), cwd, since)
}

function reread(path: string): string {
  const descriptor = openToRead(path)
  try {
    const stats = fstatSync(descriptor)
    return stats.isFile() && stats.size <= MAX_BYTES ? decode(readFileSync(descriptor)) : ''
  } finally {
    closeSync(descriptor)
  }
}

/** As ripgrep does, which tells UTF-16 by its byte-order mark. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2)
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes)
}

/** Only what reads the same in every encoding. */
function plain(text: string): string {
  return text.replace(/[^!-~]+/g, '')
}
