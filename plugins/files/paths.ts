import { lstatSync, type Stats } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, sep } from 'node:path'
import { redirected } from '../../lib/pinned.ts'
import { isMissing, realEntry, realPath } from '../../lib/real-path.ts'
import type { FileFormat } from '../documents/api.ts'
import type { PathView } from '../sandbox/api.ts'
import { refusal } from './wording.ts'

/** A path that the model named. */
export interface Target {
  /** For messages: relative if it lies in the session's root. */
  name: string
  /** The real path: what policy judges, and the only one that is opened. */
  path: string
}

/** Where paths start, and how the session's commands see them, if that differs from the machine's own view. */
export interface Origin {
  cwd: string
  view?: PathView | undefined
}

export function locate(origin: Origin, given: string): Target {
  const path = (origin.view?.realPath ?? realPath)(absolute(origin.cwd, given))
  return { name: nameOf(origin, path), path }
}

/** Like `locate`, for a file that may be created. The real path has lost the slash that marks a folder. */
export function locateFile(origin: Origin, given: string): Target {
  if (given.endsWith('/')) throw refusal(`${given} names a folder.`, 'Name a file; its folders are made as needed.')
  return locate(origin, given)
}

/** Like `locate`, but a symbolic link stands for itself. */
export function locateEntry(origin: Origin, given: string): Target {
  const path = realEntry(absolute(origin.cwd, given), origin.view?.realPath)
  return { name: nameOf(origin, path), path }
}

function absolute(cwd: string, given: string): string {
  if (given === '~' || given.startsWith('~/')) return homedir() + given.slice(1)
  return isAbsolute(given) ? given : cwd + sep + given
}

export function nameOf({ cwd, view }: Origin, path: string): string {
  if (path === cwd) return '.'
  return path.startsWith(cwd + sep) ? path.slice(cwd.length + 1) : (view?.nameOf(path) ?? path)
}

/** A link may have been pointed elsewhere while the call waited for its approval. */
export function requireAllowed(targets: Target[], allowed: string[] = []): void {
  if (!targets.every(({ path }) => allowed.includes(path))) throw redirected()
}

export function formatOf({ path }: Target, formats: FileFormat[]): FileFormat | undefined {
  return formats.find(({ extension }) => path.toLowerCase().endsWith(extension))
}

export function statIfPresent(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch (error) {
    if (isMissing(error)) return undefined
    throw error
  }
}

export function missing({ name, path }: Target): Error {
  if (name.startsWith('/tmp/') && name !== path) {
    return refusal(
      `${name} does not exist in this session's own /tmp.`,
      "The user can add a folder of the machine's with --add-dir.",
    )
  }
  return refusal(`${name} does not exist.`, 'Find the right path with glob.')
}

/** Opening a pipe or a device could wait for ever, or never reach an end. */
export function requireRegular({ name }: Target, stats: Stats): void {
  if (stats.isFile()) return
  if (stats.isDirectory()) throw refusal(`${name} is a folder.`, 'Name a file in it.')
  throw refusal(`${name} is not a regular file (a pipe, socket or device).`, 'Use a shell command with a timeout.')
}
