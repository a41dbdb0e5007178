import {
  chmodSync,
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  type Stats,
} from 'node:fs'
import { dirname } from 'node:path'
import { codeOf } from './errors.ts'
import { realPath } from './real-path.ts'

/** What is at a path, a link being itself. Undefined if nothing is, or if we may not look. */
export function entryAt(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** Empty if it cannot be listed. */
export function childrenOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    return codeOf(error) === 'EACCES' ? childrenOfUnlistable(folder) : []
  }
}

/** Files in a folder that can be entered, though not listed, are obeyed like any others. A command can make it so. */
function childrenOfUnlistable(folder: string): Dirent[] {
  const entry = entryAt(folder)
  if (!entry?.isDirectory() || (entry.mode & 0o500) !== 0o100) return []
  try {
    chmodSync(folder, entry.mode | 0o400)
    const children = readdirSync(folder, { withFileTypes: true })
    chmodSync(folder, entry.mode)
    return children
  } catch {
    return []
  }
}

/** Undefined if it cannot be read. A command may have put a link or a pipe in the file's place a moment ago. */
export function bytesAt(file: string): Buffer | undefined {
  try {
    const descriptor = openSync(file, constants.O_NOFOLLOW | constants.O_NONBLOCK)
    try {
      return readFileSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
  } catch {
    return undefined
  }
}

/** Undefined for a loop of links, or one that we may not follow. */
export function tryRealPath(path: string): string | undefined {
  try {
    return realPath(path)
  } catch {
    return undefined
  }
}

/** The folders that lead to a path, outermost first, without the root. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path)
  return parent === '/' || parent === path ? [] : [...ancestorsOf(parent), parent]
}
