import { randomUUID } from 'node:crypto'
import {
  chmodSync,
  closeSync,
  constants,
  cpSync,
  lutimesSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { codeOf } from '../../../lib/errors.ts'
import { entryAt, identityOf, isSettled } from '../entries.ts'
import { childrenOf } from './tree-index.ts'

/** What was at a protected path, kept to notice a change and to undo it. */
export interface Copy {
  inode: number
  /** A stored journal may lack it. */
  bornAt?: number
  /** While an entry has this stamp, it is as copied. */
  stamp: string
  mode: number
  link?: string
  bytes?: Buffer
}

const MAX_COPY_BYTES = 4 * 2 ** 20
/** The stamp of no entry, so the next check compares the contents. */
export const UNSURE = ''

/** What happens inside a folder is no change to the folder itself. */
export function stampOf(entry: Stats): string {
  return entry.isDirectory() ? identityOf(entry) : `${entry.ino} ${entry.ctimeMs} ${entry.size}`
}

export function copyOf(path: string, entry: Stats): Copy {
  const copy = { inode: entry.ino, bornAt: entry.birthtimeMs, stamp: stampOf(entry), mode: entry.mode }
  try {
    if (entry.isSymbolicLink()) return { ...copy, link: readlinkSync(path) }
    if (!entry.isFile() || entry.size > MAX_COPY_BYTES) return copy
    return { ...copy, stamp: isSettled(entry.ctimeMs) ? copy.stamp : UNSURE, bytes: bytesOf(path) }
  } catch {
    return copy
  }
}

/** A process may have put a link or a pipe in the file's place a moment ago. */
function bytesOf(file: string): Buffer {
  const descriptor = openSync(file, constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    return readFileSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** When a path came to differ from its copy, by times that no command can set. */
export function changedAt(path: string, before: Copy | undefined): number {
  const entry = entryAt(path)
  if (!entry) return entryAt(dirname(path))?.ctimeMs ?? 0
  return (isAnother({ inode: entry.ino, bornAt: entry.birthtimeMs }, before) && entry.birthtimeMs) || entry.ctimeMs
}

/** Whether an entry has taken the place of the one that was copied, as `identityOf` would tell. */
export function isAnother(now: Pick<Copy, 'inode' | 'bornAt'>, before: Copy | undefined): boolean {
  return now.inode !== before?.inode || now.bornAt !== (before.bornAt ?? now.bornAt)
}

export function canRestore(copy: Copy): boolean {
  return copy.link !== undefined || copy.bytes !== undefined
}

export function isSame(a: Copy, b: Copy): boolean {
  return a.mode === b.mode && a.link === b.link && (a.bytes && b.bytes ? a.bytes.equals(b.bytes) : a.bytes === b.bytes)
}

/**
 * The copies of an entry and of all that is in it, if it holds nothing that the original does not. A link must lead to a
 * neighbour with one of these `names`.
 */
export function copiesOfTwin(
  path: string,
  original: string,
  names: ReadonlySet<string>,
): Map<string, Copy> | undefined {
  const copies = new Map<string, Copy>()
  function isTwin(inner: string): boolean {
    const [entry, other] = [entryAt(path + inner), entryAt(original + inner)]
    if (!entry || !other) return false
    const [a, b] = [copyOf(path + inner, entry), copyOf(original + inner, other)]
    copies.set(path + inner, a)
    if (entry.isDirectory()) {
      return other.isDirectory() && childrenOf(path + inner).every(({ name }) => isTwin(`${inner}/${name}`))
    }
    if (a.link !== undefined) return a.link === b.link && names.has(a.link.toLowerCase())
    return a.bytes !== undefined && b.bytes?.equals(a.bytes) === true
  }
  return isTwin('') ? copies : undefined
}

export function restore(path: string, { link, bytes, mode }: Copy): void {
  mkdirSync(dirname(path), { recursive: true })
  if (link !== undefined) symlinkSync(link, path)
  else if (bytes) writeFileSync(path, bytes, { mode, flag: 'wx' })
}

/** Replaces a file with its like, which takes its mount off in every running sandbox. */
export function shedMount(path: string): void {
  const entry = entryAt(path)
  if (!entry?.isFile()) return
  const twin = `${path}.${randomUUID()}`
  writeFileSync(twin, bytesOf(path), { mode: entry.mode, flag: 'wx' })
  lutimesSync(twin, entry.atime, entry.mtime)
  renameSync(twin, path)
}

/** Moves an entry into a new folder under `shelf`, and returns where it now is. */
export function setAside(path: string, shelf: string): string {
  mkdirSync(shelf, { recursive: true, mode: 0o700 })
  const kept = join(mkdtempSync(join(shelf, `${new Date().toISOString().slice(0, 10)}-`)), basename(path))
  // A command may have taken away the rights that moving it needs.
  for (const folder of [dirname(path), path]) {
    const entry = entryAt(folder)
    if (entry?.isDirectory() && (entry.mode & 0o700) !== 0o700) chmodSync(folder, entry.mode | 0o700)
  }
  try {
    renameSync(path, kept)
    return kept
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error
  }
  // The name goes first, so that it is harmless even if the copy to another disk fails.
  const renamed = `${path}.set-aside-${Date.now()}`
  renameSync(path, renamed)
  try {
    cpSync(renamed, kept, { recursive: true, verbatimSymlinks: true })
    rmSync(renamed, { recursive: true, force: true })
    return kept
  } catch {
    return renamed
  }
}
