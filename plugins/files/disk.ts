import { randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { statIfPresent, type Target } from './paths.ts'
import { at, inFolder } from './pinned.ts'
import { refusal } from './wording.ts'

export interface Change extends Target {
  /** Undefined for a file that is created. */
  before?: Buffer
  /** Undefined for a file that is deleted. */
  after?: Buffer
  /** For a file that is moved here. */
  mode?: number
}

interface Journal {
  undo: { name: string; run(): void }[]
  /** Deleted files wait under these names until every change has been made. */
  setAside: string[]
}

/** A new file could not take the old one's place: a closed folder, another owner, or a file that is a mount point. */
const CANNOT_SWAP = new Set(['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EROFS', 'EINVAL'])

/** Makes all the changes or none. It is synchronous, so no other call or signal handler sees them half made. */
export function commit(changes: Change[]): void {
  const journal: Journal = { undo: [], setAside: [] }
  for (const change of changes) {
    try {
      apply(change, journal)
    } catch (error) {
      const failures = rollBack(journal)
      const state = failures.length > 0 ? `Could not restore ${failures.join('; ')}.` : 'No file was changed.'
      const message = `Cannot change ${change.name} (${messageOf(error)}). ${state}`
      throw refusal(message, 'Check the path, its permissions and the free space.')
    }
  }
  for (const path of journal.setAside) at(path, pinned => fs.rmSync(pinned, { force: true }))
}

function apply({ name, path, before, after, mode }: Change, journal: Journal): void {
  const onFailure = (run: () => void): void => void journal.undo.push({ name, run })
  if (!after) {
    const aside = temporaryBeside(path)
    renameBeside(path, aside)
    journal.setAside.push(aside)
    onFailure(() => renameBeside(aside, path))
  } else if (before) {
    at(path, pinned => overwrite(pinned, { before, after, mode }))
    onFailure(() => at(path, pinned => overwrite(pinned, { before: after, after: before })))
  } else {
    for (const folder of missingFolders(dirname(path))) {
      at(folder, fs.mkdirSync)
      onFailure(() => at(folder, fs.rmdirSync))
    }
    at(path, pinned => swapIn(pinned, after, { mode }))
    onFailure(() => at(path, fs.unlinkSync))
  }
}

function renameBeside(from: string, to: string): void {
  inFolder(dirname(from), folder => fs.renameSync(join(folder, basename(from)), join(folder, basename(to))))
}

function rollBack({ undo }: Journal): string[] {
  return undo.toReversed().flatMap(({ name, run }) => {
    try {
      run()
      return []
    } catch (error) {
      return [`${name} (${messageOf(error)})`]
    }
  })
}

function missingFolders(folder: string): string[] {
  return statIfPresent(folder) ? [] : [...missingFolders(dirname(folder)), folder]
}

function overwrite(path: string, { before, after, mode }: { before: Buffer; after: Buffer; mode?: number }): void {
  // A rename would replace even a file that the user has made read-only.
  fs.accessSync(path, fs.constants.W_OK)
  const stats = fs.lstatSync(path)
  if (stats.nlink === 1) {
    try {
      swapIn(path, after, { mode: mode ?? stats.mode, owner: stats })
      return
    } catch (error) {
      if (!CANNOT_SWAP.has(codeOf(error) ?? '')) throw error
    }
  }
  writeInPlace(path, { before, after })
}

/** Whoever opens the path, even after a crash, finds all of the old bytes or all of the new. */
function swapIn(path: string, bytes: Buffer, { mode, owner }: { mode?: number; owner?: fs.Stats }): void {
  const temporary = temporaryBeside(path)
  const file = fs.openSync(temporary, 'wx', mode === undefined ? 0o666 : 0o600)
  try {
    fs.writeFileSync(file, bytes)
    if (owner) fs.fchownSync(file, owner.uid, owner.gid)
    if (mode !== undefined) fs.fchmodSync(file, mode & 0o7777)
    fs.fsyncSync(file)
    fs.renameSync(temporary, path)
  } catch (error) {
    fs.rmSync(temporary, { force: true })
    throw error
  } finally {
    fs.closeSync(file)
  }
}

/** Keeps the inode, and so its hard links and owner. */
function writeInPlace(path: string, { before, after }: { before: Buffer; after: Buffer }): void {
  const file = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW)
  function put(bytes: Buffer): void {
    for (let done = 0; done < bytes.length; ) done += fs.writeSync(file, bytes, done, bytes.length - done, done)
    fs.ftruncateSync(file, bytes.length)
  }
  try {
    put(after)
  } catch (error) {
    put(before)
    throw error
  } finally {
    fs.closeSync(file)
  }
}

function temporaryBeside(path: string): string {
  return join(dirname(path), `.dscode-${randomBytes(6).toString('hex')}.tmp`)
}
