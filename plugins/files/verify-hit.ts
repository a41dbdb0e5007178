import { closeSync, fstatSync, lstatSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { isSettled } from '../../lib/file-times.ts'
import { openToRead } from '../../lib/pinned.ts'
import { isInside } from '../../lib/real-path.ts'

// ripgrep follows no link, unless a command swaps one in while it walks, and it may be swapped out again by the time
// that a hit arrives. Any swap moves a change time, which no command can set.

const MAX_BYTES = 2 ** 27

/** Returns a test of whether a line, as ripgrep printed it, is from the file that is really at `path`. */
export function hitVerifier(path: string, { cwd, since }: { cwd: string; since: number }): (line: string) => boolean {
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
  return !entry.isSymbolicLink() && isSettled(entry, since) && isStill(dirname(path), cwd, since)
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
