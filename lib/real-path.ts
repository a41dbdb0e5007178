import { existsSync, readlinkSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { codeOf, DscodeError } from './errors.ts'

const MAX_LINKS = 40

/**
 * Where an absolute path leads once every symbolic link is followed, even if nothing is there yet: a write through a
 * dangling link lands at its target. Throws if that cannot be known, as in a loop of links.
 */
export function realPath(path: string): string {
  let links = 0
  function follow(current: string): string {
    try {
      return realpathSync.native(current)
    } catch (error) {
      if (!isMissing(error)) throw error
    }
    const entry = join(follow(dirname(current)), basename(current))
    const target = linkTarget(entry)
    if (target === undefined) return entry
    if (++links > MAX_LINKS) throw loopAt(path)
    // Not `resolve`, which would cancel a `..` against a link before that link is followed.
    return follow(isAbsolute(target) ? target : `${dirname(entry)}${sep}${target}`)
  }
  return follow(path)
}

/**
 * `realPath` for a tree that is not quite the one on disk. `targetOf` gives the target of the link at a path, or
 * nothing if there is no link.
 */
export function followLinks(path: string, targetOf: (path: string) => string | undefined): string {
  const steps = path.split(sep)
  let reached: string = sep
  let links = 0
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    const next = join(reached, step)
    const target = next.length > reached.length ? targetOf(next) : undefined
    if (target === undefined) reached = next
    else if (++links > MAX_LINKS) throw loopAt(path)
    else {
      steps.unshift(...target.split(sep))
      if (isAbsolute(target)) reached = sep
    }
  }
  return reached
}

function loopAt(path: string): DscodeError {
  return new DscodeError('ELOOP', { message: `${path} is a loop of symbolic links.`, hint: 'Mend the link.' })
}

/** Like `realPath`, but never throws: a path that cannot be followed cannot be opened either, so it may stand as it is. */
export function realOrGiven(path: string): string {
  try {
    return realPath(path)
  } catch {
    return resolve(path)
  }
}

/** Like `realPath`, but a link at the very end is not followed. Deleting a path acts on this. */
export function realEntry(path: string, follow = realPath): string {
  return join(follow(dirname(path)), basename(path))
}

/** Whether `path` is `folder` or lies under it. */
export function isInside(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  )
}

/** The length of the longest of the folders that holds the path, or zero. */
export function deepest(folders: readonly string[], path: string): number {
  let length = 0
  for (const folder of folders) {
    if (folder.length > length && folder.length <= path.length && isInside(folder, path)) length = folder.length
  }
  return length
}

let home: string | undefined

/** The real path of the user's home. */
export function userHome(): string {
  home ??= existsSync(homedir()) ? realpathSync.native(homedir()) : homedir()
  return home
}

/** Whether a file system call failed because nothing is at the path. */
export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR'
}

export function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path)
  } catch (error) {
    if (isMissing(error) || codeOf(error) === 'EINVAL') return undefined
    throw error
  }
}
