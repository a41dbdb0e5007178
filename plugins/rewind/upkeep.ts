// When a sweep is due. This runs after every turn, so it only reads two small files.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { textOrNothing } from '../../lib/peek.ts'
import { DAY_MS } from '../../lib/time.ts'
import { snapshotsFolder } from './places.ts'

/** Its time is that of the last sweep. */
const sweptFile = (home: string): string => join(snapshotsFolder(home), 'swept')
/** What the last sweep measured, plus all that has been copied since. */
const sizeFile = (home: string): string => join(snapshotsFolder(home), 'size')
/** No snapshot counts as older than this file, which the first version with an age limit made. */
export const agingFile = (home: string): string => join(snapshotsFolder(home), 'aging-since')

export function ageOf(path: string): number {
  return Date.now() - (entryAt(path)?.mtimeMs ?? 0)
}

export function isSweepDue(home: string, maxStoredBytes: number): boolean {
  if (!existsSync(snapshotsFolder(home))) return false
  return !existsSync(agingFile(home)) || ageOf(sweptFile(home)) > DAY_MS || storedBytes(home) > maxStoredBytes
}

export function noteGrowth(home: string, bytes: number): void {
  try {
    if (bytes > 0) writeFileSync(sizeFile(home), String(storedBytes(home) + bytes))
  } catch {
    // The daily sweep measures anyway.
  }
}

export function noteSweep(home: string, bytes: number): void {
  if (!existsSync(agingFile(home))) writeFileSync(agingFile(home), new Date().toISOString())
  writeFileSync(sweptFile(home), new Date().toISOString())
  writeFileSync(sizeFile(home), String(bytes))
}

function storedBytes(home: string): number {
  return Number(textOrNothing(sizeFile(home))) || 0
}
