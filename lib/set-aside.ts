import { chmodSync, cpSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { entryAt, tryRealPath } from './entries.ts'
import { codeOf } from './errors.ts'
import { jobsFolder } from './home.ts'
import { isInside, realOrGiven } from './real-path.ts'
import { shellWord } from './words.ts'

/** Moves an entry into a new folder under `set-aside/` in dscode's home, and returns where it now is. */
export function setAside(path: string, home: string): string {
  requireNoLinkAbove(path)
  const kept = join(setAsideFolder(jobFolderOf(path, home) ?? home), basename(path))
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

/** What is set aside from a worker's clone goes when the clone does. */
function jobFolderOf(path: string, home: string): string | undefined {
  const jobs = jobsFolder(realOrGiven(home))
  const [name = ''] = relative(jobs, path).split('/')
  return isInside(jobs, path) ? join(jobs, name, '.kept') : undefined
}

/** A new, empty one. */
export function setAsideFolder(home: string): string {
  const parent = join(home, 'set-aside')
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
