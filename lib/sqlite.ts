import { createRequire } from 'node:module'
import Database from 'better-sqlite3'
import { codeOf, DscodeError, messageOf } from './errors.ts'

export const DATABASE_FILE = 'state.sqlite3'
/** The version of the file as a whole. Each plugin's tables have their own, in the `migrations` table. */
export const FORMAT = 1
export const BUSY_MS = 8000

export function connect(file: string, options: Database.Options = {}): Database.Database {
  // The bundle holds the library's JavaScript, which would look for its addon in the wrong place.
  const nativeBinding = createRequire(import.meta.url).resolve('better-sqlite3/build/Release/better_sqlite3.node')
  return new Database(file, { timeout: BUSY_MS, nativeBinding, ...options })
}

/** Reads a whole database without changing it, and throws if it is damaged or from a newer version. */
export function checkDatabase(file: string): void {
  withDatabase(file, database => {
    if (Number(database.pragma('user_version', { simple: true })) > FORMAT) throw tooNew(file)
    const verdict = String(database.pragma('integrity_check(1)', { simple: true }))
    if (verdict !== 'ok') throw new Database.SqliteError(verdict.replace(/\s+/g, ' '), 'SQLITE_CORRUPT')
  })
}

/** Opens a database for reading, for as long as `work` takes. */
export function withDatabase<T>(file: string, work: (database: Database.Database) => T): T {
  let database: Database.Database | undefined
  try {
    database = connect(file, { readonly: true })
    return work(database)
  } catch (error) {
    throw explain(error, file)
  } finally {
    database?.close()
  }
}

export function tooNew(file: string): DscodeError {
  return new DscodeError('STORE_TOO_NEW', {
    message: `${file} was written by a newer version of dscode, so it was left untouched.`,
    hint: 'Upgrade dscode, or set DSCODE_HOME to another folder.',
  })
}

const FIXES: [RegExp, string][] = [
  [/^SQLITE_(FULL|IOERR)/, 'The disk may be full: free some space, then resume. What was saved before is intact.'],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'It is damaged, and was left as it is. Restore a backup with "dscode restore DIR", or move it aside to start anew.',
  ],
  [/^SQLITE_(READONLY|CANTOPEN|PERM)/, 'Check its permissions, or set DSCODE_HOME to a folder that you can write.'],
  [/^SQLITE_BUSY/, 'Another program holds it locked; close that program and try again.'],
]

/** Gives SQLite's failures that users can mend their fix. */
export function explain(error: unknown, file: string): unknown {
  const hint = FIXES.find(([pattern]) => pattern.test(codeOf(error) ?? ''))?.[1]
  if (!hint) return error
  return new DscodeError('STORE_FAILED', { message: `Cannot use ${file}: ${messageOf(error)}.`, hint, cause: error })
}
