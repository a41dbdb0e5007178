import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { connect } from '../../../lib/sqlite.ts'
import { median, timedRun } from '../measure.ts'
import type { Scenario, Seat } from '../scenario.ts'
import { ONE_REPLY, perform } from '../workloads.ts'

const SESSIONS = 10_000

/** Multiplies the one real session in a seat's home. The copies' hashes do not chain, which listing never looks at. */
function multiply(seat: Seat): void {
  const database = connect(join(seat.home, '.dscode', 'state.sqlite3'))
  const original = database.prepare('SELECT id FROM sessions').pluck().get()
  const copies = [
    `INSERT INTO sessions (id, workspace, settings, created_at, updated_at, position, head)
     SELECT ?, workspace, settings, created_at, updated_at - abs(random() % 1000000000), position, head
     FROM sessions WHERE id = ?`,
    'INSERT INTO events SELECT ?, seq, time, actor, type, hash, data FROM events WHERE session_id = ?',
    'INSERT INTO history (session_id, title) SELECT ?, title FROM history WHERE session_id = ?',
  ].map(source => database.prepare(source))
  database.transaction(() => {
    for (let count = 1; count < SESSIONS; count++) {
      const id = randomUUID()
      for (const copy of copies) copy.run(id, original)
    }
  })()
  database.close()
}

async function timeListing(seat: Seat, flags: string[], expected: number): Promise<number> {
  const { ms, stdout } = await timedRun([...seat.command, 'session', 'list', '--json', ...flags], seat)
  const { length } = JSON.parse(stdout)
  if (length !== expected) throw new Error(`${length} sessions were listed, not ${expected}`)
  return ms
}

export default {
  title: 'Listing sessions',
  async run({ contestants, runs, seat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const [empty, full] = [await seat(dscode), await seat(dscode)]
    await perform(full, ONE_REPLY)
    multiply(full)
    const cases = [
      { label: 'none stored', time: () => timeListing(empty, [], 0) },
      { label: '10,000 stored', time: () => timeListing(full, [], 100) },
      { label: '10,000 stored, every project', time: () => timeListing(full, ['--all'], 100) },
      { label: '10,000 stored, a search', time: () => timeListing(full, ['--search', 'done'], 100) },
    ].map(entry => ({ ...entry, samples: [] as number[] }))
    for (const { time } of cases) await time()
    for (let run = 0; run < runs; run++) for (const { time, samples } of cases) samples.push(await time())
    return cases.map(({ label, samples }) => ({ label, unit: 'ms', values: { dscode: median(samples) } }))
  },
} satisfies Scenario
