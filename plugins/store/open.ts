import { closeSync, existsSync, openSync } from 'node:fs'
import { createRequire } from 'node:module'
import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'better-sqlite3'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'

/** The version of the file as a whole. Each plugin's tables have their own, in the `migrations` table. */
const FORMAT = 1
const BUSY_MS = 8000

export function connect(file: string, options: Database.Options = {}): Database.Database {
  // The bundle holds the library's JavaScript, which would look for its addon in the wrong place.
  const nativeBinding = createRequire(import.meta.url).resolve('better-sqlite3/build/Release/better_sqlite3.node')
  return new Database(file, { timeout: BUSY_MS, nativeBinding, ...options })
}

export async function openDatabase(file: string, synchronous: string): Promise<Database.Database> {
  // SQLite gives its side files the mode of this one.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600))
  const database = connect(file)
  try {
    const format = database.pragma('user_version', { simple: true }) as number
    if (format > FORMAT) throw tooNew(file)
    await enterWalMode(database)
    database.exec(`PRAGMA synchronous = ${synchronous}; PRAGMA foreign_keys = ON; PRAGMA cache_size = -2000`)
    if (format < FORMAT) database.transaction(() => initialise(database)).immediate()
    return database
  } catch (error) {
    database.close()
    throw explain(error, file)
  }
}

function initialise(database: Database.Database): void {
  database.exec('CREATE TABLE IF NOT EXISTS migrations (owner TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT')
  database.pragma(`user_version = ${FORMAT}`)
}

/** When several processes meet a new file, SQLite fails this switch at once instead of waiting. */
async function enterWalMode(database: Database.Database): Promise<void> {
  for (const deadline = Date.now() + BUSY_MS; ; await sleep(5 + Math.random() * 20)) {
    try {
      database.pragma('journal_mode = WAL')
      return
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error
    }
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
    'It is damaged, and was left as it is. Restore a backup, or move it aside to start anew.',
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
