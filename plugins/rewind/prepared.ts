// Which files are untracked or ignored follows from the folders' entries and the ignore rules. While those stay as a scan
// found them, the next one need only look at the files that it knows. Git's untracked cache rests on the same fact.
import { join } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { contentStampOf, isSettled, stampOf } from '../../lib/file-times.ts'
import { gitFoldersOf, topOf } from '../../lib/repository.ts'
import { foldersOf } from './disk.ts'
import { outerIgnoreRules } from './users-git.ts'

/** What a scan that was made while the model thought has found. */
export interface Prepared {
  leftOut: string[]
  /** `indexStampOf` the index that it made. */
  index: string | undefined
  /** `rulesOf` the workspace, from before it began. */
  rules: string
  folders: Map<string, string | undefined>
}

/** Not by its change time, which every new link to it moves. */
export function indexStampOf(index: string): string | undefined {
  const entry = entryAt(index)
  return entry && contentStampOf(entry)
}

/** What decides whether a file is ignored, apart from the `.gitignore` files, which a scan sees like any others. */
export function rulesOf(root: string): string {
  const top = topOf(root)
  const folders = top && gitFoldersOf(top)
  return JSON.stringify([outerIgnoreRules(root), folders && indexStampOf(join(folders.own, 'index'))])
}

/** Undefined if a folder has changed since `scannedAt`, so that the scan may have missed an entry. */
export function stampFolders(root: string, leftOut: string[], scannedAt: number): Prepared['folders'] | undefined {
  const stamps: Prepared['folders'] = new Map()
  for (const folder of foldersOf(root, leftOut)) {
    const entry = entryAt(folder)
    if (!entry || !isSettled(entry, scannedAt)) return undefined
    stamps.set(folder, stampOf(entry))
  }
  return stamps
}

export function hasSameEntries(prepared: Prepared, { root, index }: { root: string; index: string }): boolean {
  if (prepared.index !== indexStampOf(index) || prepared.rules !== rulesOf(root)) return false
  return [...prepared.folders].every(([folder, stamp]) => {
    const entry = entryAt(folder)
    return entry && stamp && stampOf(entry) === stamp
  })
}
