import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { checkDatabase, DATABASE_FILE } from '../../../lib/sqlite.ts'
import type { Check } from '../check.ts'

export const database: Check = async ({ host, start }) => {
  const file = join(host.home, DATABASE_FILE)
  if (existsSync(file)) checkDatabase(file)
  // Reading is not enough: it must also open for work, with tables that this version knows.
  await start('history')
  return [{ status: 'ok', message: `${file} is intact (${(statSync(file).size / 1e6).toFixed(1)} MB).` }]
}
