import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { prepareHome } from '../../../lib/home.ts'
import { checkDatabase, DATABASE_FILE, requireWritable } from '../../../lib/sqlite.ts'
import type { Check } from '../check.ts'

export const database: Check = async ({ host, start }) => {
  const file = join(host.home, DATABASE_FILE)
  // Reading a read-only database would leave side files that are read-only too.
  prepareHome(host.home)
  requireWritable(file)
  if (existsSync(file)) checkDatabase(file)
  // Reading is not enough: it must also open for work, with tables that this version knows.
  await start('history')
  return [{ status: 'ok', message: `${file} is intact (${(statSync(file).size / 1e6).toFixed(1)} MB).` }]
}
