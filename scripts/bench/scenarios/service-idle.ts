import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type Database from 'better-sqlite3'
import { connect } from '../../../lib/sqlite.ts'
import { cpuSeconds, residentMegabytes, timedRun } from '../measure.ts'
import type { Scenario, Seat } from '../scenario.ts'

const AUTOMATIONS = 1000
const SETTLE_MS = 3000
const WATCH_MS = 20_000

function withDatabase<T>(seat: Seat, work: (database: Database.Database) => T): T {
  const database = connect(join(seat.home, '.dscode', 'state.sqlite3'))
  try {
    return work(database)
  } finally {
    database.close()
  }
}

/** Copies the one real automation. */
function multiply(database: Database.Database): void {
  const columns =
    'workspace, prompt, schedule, options, status, enabled_at, next_at, planned_at, created_at, updated_at'
  database.exec(`WITH RECURSIVE copies (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < ${AUTOMATIONS})
    INSERT INTO automations (id, name, ${columns}) SELECT id || n, name || n, ${columns} FROM automations, copies`)
}

/** An idle service costs little only if it is also awake. */
async function requireThatItFires(seat: Seat): Promise<void> {
  withDatabase(seat, database =>
    database.exec("UPDATE automations SET next_at = 1, workspace = '/gone' WHERE name = 'job'"),
  )
  for (let tries = 0; tries < 100; tries++) {
    if (withDatabase(seat, database => database.prepare('SELECT 1 FROM automation_runs').get())) return
    await sleep(100)
  }
  throw new Error('the service did not fire a schedule that was due')
}

export default {
  title: 'The idle service, with 1,000 automations',
  async run({ contestants, seat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode || process.platform !== 'linux') return []
    const place = await seat(dscode)
    const command = (...args: string[]) => timedRun([...place.command, ...args], place)
    await command('automation', 'create', 'job', '--trust', '--prompt', 'Tidy up.', '--cron', '0 0 29 2 *')
    withDatabase(place, multiply)
    const { pid } = JSON.parse((await command('service', 'start', '--json')).stdout)
    try {
      await sleep(SETTLE_MS)
      const before = cpuSeconds(pid)
      await sleep(WATCH_MS)
      const share = (cpuSeconds(pid) - before) / (WATCH_MS / 1000)
      const memory = residentMegabytes(pid)
      await requireThatItFires(place)
      return [
        { label: 'resident memory', unit: 'MB', values: { dscode: memory } },
        { label: 'share of a core', unit: '%', values: { dscode: share * 100 } },
      ]
    } finally {
      await command('service', 'stop')
    }
  },
} satisfies Scenario
