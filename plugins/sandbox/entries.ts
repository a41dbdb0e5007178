import { lstatSync, type Stats } from 'node:fs'
import { dirname } from 'node:path'
import { realPath } from '../../lib/real-path.ts'

/** File times advance in ticks of a few milliseconds, or of whole seconds on some disks. */
export const TICK_MS = 20
const COARSE_TICK_MS = 2000

/** What is at a path, a link being itself. Undefined if nothing is, or if we may not look. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** Tells a file from one that replaced it. The number alone cannot: a file saved twice often has its old one again. */
export function identityOf(entry: Stats): string {
  return `${entry.ino} ${entry.birthtimeMs}`
}

/** Whether an entry that changed at this time would get another time if it changed now. */
export function isSettled(changedAt: number): boolean {
  return Date.now() - changedAt > (changedAt % 1000 === 0 ? COARSE_TICK_MS : TICK_MS)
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
