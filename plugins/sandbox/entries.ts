import { lstatSync, type Stats } from 'node:fs'
import { dirname } from 'node:path'
import { realPath } from '../../lib/real-path.ts'

/** What is at a path, a link being itself. Undefined if nothing is, or if we may not look. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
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
  return parent === '/' ? [] : [...ancestorsOf(parent), parent]
}
