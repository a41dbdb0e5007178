import type { Stats } from 'node:fs'
import { dirname } from 'node:path'
import { bytesAt, entryAt, tryRealPath } from '../../../lib/entries.ts'
import { sha256 } from '../../../lib/hash.ts'
import { MAX_PROMPT_BYTES } from '../../../lib/prompt-file.ts'
import { linkTarget } from '../../../lib/real-path.ts'

/** What is at a watched path: a file's content, a link's target, or nothing. */
export interface Text {
  hash: string
  /** Absent for a file that is too large to be obeyed, or cannot be read. */
  bytes?: Buffer | undefined
}

/** The hash of a path that holds no file. */
export const ABSENT = ''
const LINK = 'link:'
/** Nothing larger can be pinned either. */
const MAX_HASHED_BYTES = 64 * 2 ** 20

export function isLink(hash: string): boolean {
  return hash.startsWith(LINK)
}

/** Line endings do not count, since git may change them between a commit and the disk. */
export function fileText(bytes: Buffer): Text {
  return { hash: sha256(withPlainEndings(bytes)), bytes: bytes.length <= MAX_PROMPT_BYTES ? bytes : undefined }
}

export function withPlainEndings(bytes: Buffer): Buffer {
  return bytes.includes('\r\n') ? Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : bytes
}

export function linkText(target: Buffer): Text {
  return { hash: LINK + sha256(target), bytes: target }
}

/** A folder is no text, and neither is what lies behind a link on the way. */
export function textAt(file: string, entry: Stats | undefined = entryAt(file)): Text {
  if (!entry || entry.isDirectory() || tryRealPath(dirname(file)) !== dirname(file)) return { hash: ABSENT }
  if (entry.isSymbolicLink()) return linkText(Buffer.from(linkTarget(file) ?? ''))
  const bytes = entry.isFile() && entry.size <= MAX_HASHED_BYTES ? bytesAt(file) : undefined
  return bytes ? fileText(bytes) : { hash: `unread:${entry.size}:${entry.mode}` }
}
