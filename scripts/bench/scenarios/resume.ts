import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { connect } from '../../../lib/sqlite.ts'
import { median, timedRun } from '../measure.ts'
import { bodyOf } from '../model.ts'
import type { Scenario, Seat } from '../scenario.ts'
import { ONE_REPLY, perform } from '../workloads.ts'

const EVENTS = 10_000
const SUMMARY = 'The summary of a long session.'

/** Stores the events of 2,500 steps through the sessions service, which spares the wait for as many requests. */
const FILLER = `export default { needs: ['agent'], setup({ agent }) {
  agent.hooks.turnDone.tap('filler', (_, { session }) => {
    const add = (type, data) => session.append({ type, actor: 'model', data })
    const { data: usage } = session.last({ type: 'usage' })
    while (session.position < ${EVENTS}) {
      const id = 'call_' + session.position
      const text = id + ' a line of output\\n'.repeat(40)
      add('usage', usage)
      add('assistant', { content: [{ type: 'call', id, name: 'bash', arguments: '{"command":"make"}' }], finish: 'stop' })
      add('tool.call', { id, name: 'bash', arguments: { command: 'make' } })
      add('tool.result', { id, name: 'bash', ok: true, content: [{ type: 'text', text }] })
    }
  })
} }`

function run(seat: Seat, flags: string[], prompt: string): ReturnType<typeof timedRun> {
  return timedRun([...seat.exec(prompt), ...flags], seat)
}

async function fillAndCompact(seat: Seat): Promise<void> {
  const [plugin, patch] = [join(seat.home, 'filler.mjs'), join(seat.home, 'filler.json')]
  writeFileSync(plugin, FILLER)
  writeFileSync(patch, JSON.stringify([{ insert: [{ id: 'filler', name: plugin }] }]))
  seat.model.play([{ deltas: ['Done.'] }, { deltas: [SUMMARY] }])
  await run(seat, ['--patch', patch], 'Do the task.')
  await run(seat, ['--continue'], '/compact')
  const database = connect(join(seat.home, '.dscode/state.sqlite3'))
  const stored = Number(database.prepare('SELECT count(*) FROM events').pluck().get())
  database.close()
  if (stored < EVENTS) throw new Error(`only ${stored} events were stored`)
}

async function resume(seat: Seat, expected: string): Promise<number> {
  const requests = seat.model.play([{ deltas: ['Done.'] }])
  const { ms } = await run(seat, ['--continue'], 'Go on.')
  if (!requests[0] || !bodyOf(requests[0]).includes(expected)) throw new Error('the session was not resumed')
  return ms
}

export default {
  title: 'Resume',
  async run({ contestants, runs, seat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const [empty, long] = [await seat(dscode), await seat(dscode)]
    await perform(empty, ONE_REPLY)
    await fillAndCompact(long)
    const samples: { empty: number; long: number }[] = []
    for (let turn = 0; turn < runs; turn++) {
      samples.push({ empty: await resume(empty, 'Do the task.'), long: await resume(long, SUMMARY) })
    }
    const [emptyMs = 0, longMs = 0] = [
      median(samples.map(({ empty }) => empty)),
      median(samples.map(({ long }) => long)),
    ]
    return [
      { label: 'a session of one reply', unit: 'ms', values: { dscode: emptyMs } },
      { label: '10,000 events, compacted', unit: 'ms', values: { dscode: longMs } },
      { label: 'long against short (at most 150)', unit: '%', values: { dscode: (100 * longMs) / emptyMs } },
    ]
  },
} satisfies Scenario
