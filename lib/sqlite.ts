import { accessSync, closeSync, constants, existsSync, openSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import type Database from 'better-sqlite3'
import { codeOf, DscodeError, messageOf } from './errors.ts'
import { unusable } from './home.ts'
import { sqlite } from './sqlite-addon.ts'

export const DATABASE_FILE = 'state.sqlite3'
/** The version of the file as a whole. Each plugin's tables have their own, in the `migrations` table. */
export const FORMAT = 1
export const BUSY_MS = 8000

export function connect(file: string, options: Database.Options = {}): Database.Database {
  return new (sqlite())(file, { timeout: BUSY_MS, ...options })
}

/** Held until it is closed. The system drops such a lock however the process ends, so none is ever stale. */
export function takeLock(file: string, options?: Database.Options): Database.Database {
  createIfMissing(file)
  const lock = connect(file, options)
  try {
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    throw error
  }
}

/** SQLite would make it too, but never says why it could not. Its side files get this one's mode. */
export function createIfMissing(file: string): void {
  try {
    // Closing a file that is there already would drop this process's locks on it.
    closeSync(openSync(file, 'wx', 0o600))
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw unusable(dirname(file), error)
  }
}

/** Reads a whole database without changing it, and throws if it is damaged or from a newer version. */
export function checkDatabase(file: string): void {
  withDatabase(file, database => {
    if (Number(database.pragma('user_version', { simple: true })) > FORMAT) throw tooNew(file)
    const verdict = String(database.pragma('integrity_check(1)', { simple: true }))
    if (verdict !== 'ok') throw new (sqlite().SqliteError)(verdict.replace(/\s+/g, ' '), 'SQLITE_CORRUPT')
  })
}

/** Opens a database for reading, for as long as `work` takes. */
export function withDatabase<T>(file: string, work: (database: Database.Database) => T): T {
  let database: Database.Database | undefined
  try {
    refuseEmptied(file)
    database = connect(file, { readonly: true })
    return work(database)
  } catch (error) {
    throw explain(error, file)
  } finally {
    database?.close()
  }
}

/** SQLite would take a file of no bytes, or of one, for a new database, and delete the log beside it. */
export function refuseEmptied(file: string): void {
  const entry = statSync(file)
  if (!entry.isFile()) throw damaged(file, 'it is not a file')
  if (entry.size <= 1) throw damaged(file, `it is empty (${entry.size === 0 ? '0 bytes' : '1 byte'})`)
}

/** SQLite would open it for reading in silence, and fail in the middle of the work. */
export function requireWritable(file: string): void {
  for (const part of [file, `${file}-wal`, `${file}-shm`].filter(existsSync)) {
    try {
      accessSync(part, constants.R_OK | constants.W_OK)
    } catch (error) {
      // Another Host removes the side files as it closes.
      if (codeOf(error) !== 'ENOENT') throw unusable(part, error)
    }
  }
}

export function damaged(file: string, why: string): DscodeError {
  return new DscodeError('STORE_FAILED', { message: `Cannot use ${file}: ${why}.`, hint: IF_DAMAGED })
}

export function tooNew(file: string): DscodeError {
  return new DscodeError('STORE_TOO_NEW', {
    message: `${file} was written by a newer version of dscode, so it was left untouched.`,
    hint: 'Upgrade dscode, or set DSCODE_HOME to another folder.',
  })
}

const IF_DAMAGED =
  'It is damaged, and was left as it is. Restore a backup with "dscode restore DIR", or to start anew move it aside, ' +
  'with its -wal and -shm files.'

const FIXES: [RegExp, string][] = [
  [/^SQLITE_(FULL|IOERR)/, 'The disk may be full: free some space, then resume. What was saved before is intact.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, IF_DAMAGED],
  [/^SQLITE_(READONLY|CANTOPEN|PERM)/, 'Check its permissions, or set DSCODE_HOME to a folder that you can write.'],
  [/^SQLITE_BUSY/, 'Another program holds it locked; close that program and try again.'],
]

/** Gives SQLite's failures that users can mend their fix. */
export function explain(error: unknown, file: string): unknown {
  const hint = FIXES.find(([pattern]) => pattern.test(codeOf(error) ?? ''))?.[1]
  if (!hint) return error
  return new DscodeError('STORE_FAILED', { message: `Cannot use ${file}: ${messageOf(error)}.`, hint, cause: error })
}

export function explained<T>(file: string, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw explain(error, file)
  }
}
