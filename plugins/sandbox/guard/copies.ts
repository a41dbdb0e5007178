import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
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
import { entryAt } from '../entries.ts'

/** What was at a protected path, kept to notice a change and to undo it. */
export interface Copy {
  inode: number
  stamp: string
  mode: number
  link?: string
  bytes?: Buffer
}

const MAX_COPY_BYTES = 4 * 2 ** 20

/** What happens inside a folder is no change to the folder itself. */
export function stampOf(entry: Stats): string {
  return entry.isDirectory() ? `${entry.ino} ${entry.birthtimeMs}` : `${entry.ino} ${entry.ctimeMs} ${entry.size}`
}

export function copyOf(path: string, entry: Stats): Copy {
  const copy = { inode: entry.ino, stamp: stampOf(entry), mode: entry.mode }
  try {
    if (entry.isSymbolicLink()) return { ...copy, link: readlinkSync(path) }
    return entry.isFile() && entry.size <= MAX_COPY_BYTES ? { ...copy, bytes: readFileSync(path) } : copy
  } catch {
    return copy
  }
}

export function canRestore(copy: Copy): boolean {
  return copy.link !== undefined || copy.bytes !== undefined
}

export function isSame(a: Copy, b: Copy): boolean {
  return a.mode === b.mode && a.link === b.link && (a.bytes && b.bytes ? a.bytes.equals(b.bytes) : a.bytes === b.bytes)
}

export function restore(path: string, { link, bytes, mode }: Copy): void {
  mkdirSync(dirname(path), { recursive: true })
  if (link !== undefined) symlinkSync(link, path)
  else if (bytes) writeFileSync(path, bytes, { mode, flag: 'wx' })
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
