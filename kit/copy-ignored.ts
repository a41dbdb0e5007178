import { constants, type Dirent, type Stats } from 'node:fs'
import { copyFile, lstat, mkdir, readdir, readFile, readlink, symlink, utimes, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { codeOf } from '../lib/errors.ts'
import { decodeNames, onDisk } from '../lib/file-names.ts'
import { isInside, realOrGiven } from '../lib/real-path.ts'

export interface IgnoredCopy {
  /** The real paths of a project and of its copy. */
  from: string
  to: string
  /** Relative to both, such as `node_modules`. By default, all that the copy lacks. */
  paths?: readonly string[]
  /** Takes a path in the project. What is hidden is left out. */
  isHidden?(path: string): boolean
  signal?: AbortSignal
}

/** Where installers write the project's own path: launchers, and what Python's editable installs leave. */
const NAMES_PROJECT = /\/(\.?bin\/[^/]+|pyvenv\.cfg|site-packages\/([^/]+\.(pth|egg-link)|_+editable[^/]*\.py))$/
const MAX_LAUNCHER_BYTES = 1_000_000
/** It is already there, has just gone, or is not the user's to read. */
const PASSED_OVER = ['EEXIST', 'ENOENT', 'EACCES']

/**
 * Gives a copy of a project what it needs to build, such as `node_modules`, `.venv` and `target`. These are real copies,
 * cloned where the file system can, since a build would write through a link. What pointed into the project points into
 * the copy. They keep their times, so that a build tool takes freshly copied sources for newer. No `.git` is copied.
 */
export async function copyIgnored(copy: IgnoredCopy): Promise<void> {
  for (const path of copy.paths ?? ['']) {
    const source = resolve(copy.from, path)
    await mkdir(onDisk(dirname(inCopy(source, copy))), { recursive: true })
    await copyEntry(source, await lstat(onDisk(source)), copy)
  }
}

/** The text with each mention of the project's folder, or of a path in it, made one of the copy. */
export function withPathsMoved(text: string, { from, to }: Pick<IgnoredCopy, 'from' | 'to'>): string {
  const literal = (path: string): string => path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  // The copy may lie inside the project, and must not be moved again.
  const mention = new RegExp(`(?<![\\w.-])(${literal(to)}|${literal(from)})(?=$|[/:;'"\\s])`, 'g')
  return text.replace(mention, () => to)
}

function inCopy(source: string, { from, to }: IgnoredCopy): string {
  return to + source.slice(from.length)
}

async function copyEntry(source: string, kind: Dirent<Buffer> | Stats, copy: IgnoredCopy): Promise<void> {
  copy.signal?.throwIfAborted()
  if (basename(source) === '.git' || source === copy.to || copy.isHidden?.(source)) return
  try {
    if (kind.isDirectory()) await copyFolder(source, copy)
    else if (kind.isSymbolicLink()) await copyLink(source, copy)
    else if (kind.isFile()) await copyRegularFile(source, copy)
  } catch (error) {
    if (!PASSED_OVER.includes(codeOf(error) ?? '')) throw error
  }
}

async function copyFolder(source: string, copy: IgnoredCopy): Promise<void> {
  const target = onDisk(inCopy(source, copy))
  await mkdir(target, { recursive: true })
  if ((await lstat(target)).isSymbolicLink()) return
  const entries = await readdir(onDisk(source), { withFileTypes: true, encoding: 'buffer' })
  const copyChild = (entry: Dirent<Buffer>): Promise<void> =>
    copyEntry(join(source, decodeNames(entry.name)), entry, copy)
  // Settled, so that nothing still writes when the caller clears up after a failure.
  for (const result of await Promise.allSettled(entries.filter(entry => !entry.isDirectory()).map(copyChild))) {
    if (result.status === 'rejected') throw result.reason
  }
  for (const entry of entries) if (entry.isDirectory()) await copyChild(entry)
}

async function copyLink(source: string, copy: IgnoredCopy): Promise<void> {
  const written = decodeNames(await readlink(onDisk(source), 'buffer'))
  const named = resolve(dirname(source), written)
  const leadsTo = [named, realOrGiven(named)].find(path => isInside(copy.from, path))
  const target = leadsTo ? relative(dirname(source), leadsTo) || '.' : named
  await symlink(onDisk(target), onDisk(inCopy(source, copy)))
}

async function copyRegularFile(source: string, copy: IgnoredCopy): Promise<void> {
  const [original, target] = [onDisk(source), onDisk(inCopy(source, copy))]
  await copyFile(original, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
  const { size, atime, mtime } = await lstat(original)
  if (size <= MAX_LAUNCHER_BYTES && NAMES_PROJECT.test(source)) {
    const bytes = await readFile(target)
    if (bytes.includes(copy.from) && !bytes.includes(0)) await writeFile(target, withPathsMoved(String(bytes), copy))
  }
  await utimes(target, atime, mtime)
}
