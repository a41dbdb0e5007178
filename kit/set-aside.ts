import { chmodSync, cpSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { entryAt, tryRealPath } from '../lib/entries.ts'
import { codeOf } from '../lib/errors.ts'
import { jobsFolder } from '../lib/home.ts'
import { isInside, realOrGiven } from '../lib/real-path.ts'
import { shellWord } from '../lib/words.ts'
import { folderOf, readManifest } from './worktree-store.ts'

/** Moves an entry into a new folder under `set-aside/` in dscode's home, and returns where it now is. */
export function setAside(path: string, home: string): string {
  requireNoLinkAbove(path)
  const kept = join(setAsideFolder(path, home), basename(path))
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
  } catch {
    return renamed
  }
  rmSync(renamed, { recursive: true, force: true })
  return kept
}

/** What is set aside from a worker's clone, or from a worktree of that clone, goes when the clone does. */
function jobFolderOf(path: string, home: string): string | undefined {
  const [jobs, worktrees] = [jobsFolder(realOrGiven(home)), folderOf(home)]
  const nameIn = (folder: string): string => relative(folder, path).split('/')[0] ?? ''
  if (isInside(jobs, path)) return join(jobs, nameIn(jobs), '.kept')
  const original = isInside(worktrees, path) ? readManifest(home, nameIn(worktrees))?.project : undefined
  return original && jobFolderOf(original, home)
}

/** A new, empty one, for what comes from that path. */
export function setAsideFolder(path: string, home: string): string {
  const parent = join(jobFolderOf(path, home) ?? home, 'set-aside')
  mkdirSync(parent, { recursive: true, mode: 0o700 })
  return mkdtempSync(join(parent, `${new Date().toISOString().slice(0, 10)}-`))
}

/** Moving or writing a file through a link that a command made could reach anywhere. */
export function requireNoLinkAbove(path: string): void {
  if (tryRealPath(dirname(path)) !== dirname(path)) throw new Error(`${dirname(path)} leads through a link`)
}

export function howToRestore({ kept, path }: { kept: string; path: string }): string {
  return `To restore it, run \`mv -f ${shellWord(kept)} ${shellWord(path)}\`.`
}
