import { lstatSync, type Stats } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, sep } from 'node:path'
import { isMissing, realEntry, realPath } from '../../lib/real-path.ts'
import { refusal } from './wording.ts'

/** A path that the model named. */
export interface Target {
  /** For messages: relative if it lies in the session's root. */
  name: string
  /** The real path: what policy judges, and the only one that is opened. */
  path: string
}

export function locate(cwd: string, given: string): Target {
  const path = realPath(absolute(cwd, given))
  return { name: nameOf(cwd, path), path }
}

/** Like `locate`, for a file that may be created. The real path has lost the slash that marks a folder. */
export function locateFile(cwd: string, given: string): Target {
  if (given.endsWith('/')) throw refusal(`${given} names a folder.`, 'Name a file; its folders are made as needed.')
  return locate(cwd, given)
}

/** Like `locate`, but a symbolic link stands for itself. */
export function locateEntry(cwd: string, given: string): Target {
  const path = realEntry(absolute(cwd, given))
  return { name: nameOf(cwd, path), path }
}

function absolute(cwd: string, given: string): string {
  if (given === '~' || given.startsWith('~/')) return homedir() + given.slice(1)
  return isAbsolute(given) ? given : cwd + sep + given
}

export function nameOf(cwd: string, path: string): string {
  if (path === cwd) return '.'
  return path.startsWith(cwd + sep) ? path.slice(cwd.length + 1) : path
}

/** A link may have been pointed elsewhere while the call waited for its approval. */
export function requireAllowed(targets: Target[], allowed: string[] = []): void {
  if (!targets.every(({ path }) => allowed.includes(path))) throw redirected()
}

export function redirected(): Error {
  return refusal('A path leads somewhere else than when this call was allowed.', 'Check its links, then call again.')
}

export function statIfPresent(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch (error) {
    if (isMissing(error)) return undefined
    throw error
  }
}

export function missing({ name }: Target): Error {
  return refusal(`${name} does not exist.`, 'Find the right path with glob.')
}

/** Opening a pipe or a device could wait for ever, or never reach an end. */
export function requireRegular({ name }: Target, stats: Stats): void {
  if (stats.isFile()) return
  if (stats.isDirectory()) throw refusal(`${name} is a folder.`, 'Name a file in it.')
  throw refusal(`${name} is not a regular file (a pipe, socket or device).`, 'Use a shell command with a timeout.')
}
