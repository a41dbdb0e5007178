// What `stat` can tell of whether a file has changed.
import type { Stats } from 'node:fs'

/** A file's time comes from a clock that advances in ticks, and so lags by up to this much. */
export const CLOCK_LAG_MS = 15
/** After this long, the clock has surely moved on. */
const TICK_MS = CLOCK_LAG_MS + 5
const COARSE_TICK_MS = 2000

/** Whether a time looks like one from a disk that keeps only seconds. */
export function isCoarse(time: number): boolean {
  return time % 1000 === 0
}

/** Whether a change at the time `at` would have given the entry another change time than it has. */
export function isSettled({ ctimeMs }: Stats, at = Date.now()): boolean {
  return at - ctimeMs > (isCoarse(ctimeMs) ? COARSE_TICK_MS : TICK_MS)
}

/** While a file keeps its stamp, it is unchanged: no program can set it. A file that has only just changed has none yet. */
export function stampOf(entry: Stats): string | undefined {
  return isSettled(entry) ? `${entry.ino} ${entry.ctimeMs} ${entry.size}` : undefined
}

/** Stays the same when a file is renamed, and not when it is written or replaced. Journals on disk hold this form. */
export function contentStampOf(entry: Stats): string {
  return `${entry.ino} ${entry.size} ${entry.mtimeMs}`
}

/** Tells a file from one that replaced it. The number alone cannot: a file saved twice often has its old one again. */
export function identityOf(entry: Stats): string {
  return `${entry.ino} ${entry.birthtimeMs}`
}
