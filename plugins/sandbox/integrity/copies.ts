import { closeSync, mkdirSync, openSync, renameSync, rmSync, type Stats, symlinkSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { requireNoLinkAbove } from '../../../kit/set-aside.ts'
import { bytesAt, entryAt } from '../../../lib/entries.ts'
import { identityOf, stampOf } from '../../../lib/file-times.ts'
import { linkTarget } from '../../../lib/real-path.ts'

/** What was at a watched path, kept to notice a change and to undo it. */
export interface Copy {
  identity: string
  /** While an entry has this stamp, it is as copied. */
  stamp?: string | undefined
  mode: number
  link?: string | undefined
  bytes?: Buffer | undefined
}

const MAX_COPY_BYTES = 4 * 2 ** 20

/** What happens inside a folder is no change to the folder itself. */
export function isAsCopied(entry: Stats | undefined, copy: Copy | undefined): boolean {
  if (!entry || !copy) return !entry && !copy
  return entry.isDirectory()
    ? identityOf(entry) === copy.identity
    : copy.stamp !== undefined && stampOf(entry) === copy.stamp
}

export function copyOf(path: string, entry: Stats): Copy {
  const copy = { identity: identityOf(entry), stamp: stampOf(entry), mode: entry.mode }
  if (entry.isSymbolicLink()) return { ...copy, link: linkTarget(path) }
  return entry.isFile() && entry.size <= MAX_COPY_BYTES ? { ...copy, bytes: bytesAt(path) } : copy
}

export function hasSameContent(a: Copy, b: Copy): boolean {
  const isSame = a.bytes && b.bytes ? a.bytes.equals(b.bytes) : a.link !== undefined && a.link === b.link
  return isSame && a.mode === b.mode
}

export function restore(path: string, { link, bytes, mode }: Copy): void {
  requireNoLinkAbove(path)
  mkdirSync(dirname(path), { recursive: true })
  if (link !== undefined) symlinkSync(link, path)
  else if (bytes) writeFileSync(path, bytes, { mode, flag: 'wx' })
}

/**
 * Replaces a file with its like, which takes its mount off in every running sandbox. It goes through git's own lock
 * file, so that no change of the user's is lost. False if that is taken.
 */
export function shedMount(path: string): boolean {
  const lock = `${path}.lock`
  let descriptor: number
  try {
    descriptor = openSync(lock, 'wx', entryAt(path)?.mode)
  } catch {
    return false
  }
  try {
    const bytes = bytesAt(path)
    if (!bytes) throw new Error(`${path} cannot be read.`)
    writeFileSync(descriptor, bytes)
    renameSync(lock, path)
    return true
  } catch {
    rmSync(lock, { force: true })
    return false
  } finally {
    closeSync(descriptor)
  }
}
