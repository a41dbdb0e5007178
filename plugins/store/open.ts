import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type Database from 'better-sqlite3'
import { codeOf } from '../../lib/errors.ts'
import {
  BUSY_MS,
  connect,
  DATABASE_FILE,
  explain,
  FORMAT,
  refuseEmptied,
  requireWritable,
  tooNew,
} from '../../lib/sqlite.ts'

export async function openDatabase(home: string, synchronous: string): Promise<Database.Database> {
  const file = join(home, DATABASE_FILE)
  if (!existsSync(file)) await (await import('./create.ts')).createDatabase(home, file)
  refuseEmptied(file)
  requireWritable(file)
  const database = connect(file)
  try {
    const format = database.pragma('user_version', { simple: true }) as number
    if (format > FORMAT) throw tooNew(file)
    await enterWalMode(database)
    database.exec(`PRAGMA synchronous = ${synchronous}; PRAGMA foreign_keys = ON; PRAGMA cache_size = -2000`)
    // So that a deleted session cannot be read back from the file's free space.
    database.pragma('secure_delete = ON')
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
