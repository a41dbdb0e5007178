import { existsSync, renameSync, rmSync } from 'node:fs'
import { entryAt } from '../../lib/entries.ts'
import { realPath } from '../../lib/real-path.ts'
import { connect, createIfMissing, damaged, explain } from '../../lib/sqlite.ts'
import { lockForChange } from '../../lib/update-file.ts'

/** The file gets its name only once it has a header, so an empty one is always damage, and never another Host's start. */
export async function createDatabase(home: string, file: string): Promise<void> {
  const lock = await lockForChange(home, file)
  try {
    if (existsSync(file)) return
    // The user may have put a link to another disk in its place.
    const target = realPath(file)
    if (entryAt(`${target}-wal`)?.size) throw damaged(file, 'it is missing, though its -wal file holds saved work')
    const draft = `${target}.new`
    writeHeader(draft)
    renameSync(draft, target)
  } catch (error) {
    throw explain(error, file)
  } finally {
    lock.close()
  }
}

function writeHeader(draft: string): void {
  rmSync(draft, { force: true })
  createIfMissing(draft)
  const database = connect(draft)
  try {
    database.pragma('journal_mode = WAL')
  } finally {
    database.close()
  }
}
