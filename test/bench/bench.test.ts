import { expect, onTestFinished, test, vi } from 'vitest'
import { CONTESTANTS, dscode } from '../../scripts/bench/contestants.ts'
import { median } from '../../scripts/bench/measure.ts'
import { repeatedPrefix } from '../../scripts/bench/model.ts'
import { table } from '../../scripts/bench/report.ts'
import { takeSeat } from '../../scripts/bench/scenario.ts'
import { ONE_REPLY, perform } from '../../scripts/bench/workloads.ts'
import { findPeer } from '../../scripts/peers.ts'
import { temporaryFolder } from '../support/project.ts'

async function seatOf(contestant) {
  const seat = await takeSeat(contestant)
  onTestFinished(() => seat.remove())
  return seat
}

test('dscode does a task of the benchmark, and its requests only grow', async () => {
  const outcome = await perform(await seatOf(dscode), { ...ONE_REPLY, steps: 2 })
  expect(outcome.repeatedPercent).toBe(100)
}, 30_000)

test('the waiting of a slow model is measured, and is no part of the time added', async () => {
  const seat = await seatOf(dscode)
  const play = vi.spyOn(seat.model, 'play')
  const { ms, addedMs } = await perform(seat, { ...ONE_REPLY, thinksMs: 20 })
  const [{ waitedMs }] = play.mock.results[0].value
  expect(waitedMs).toBeGreaterThan(0)
  expect(addedMs).toBe(ms - waitedMs)
}, 30_000)

test('a contestant that prints the answer without running the commands gets no figure', async () => {
  const source = `
    const ask = () => new Promise(done => require('http')
      .request(process.env.DEEPSEEK_BASE_URL, { method: 'POST' }, reply => reply.resume().on('end', done))
      .end('{"messages":["ok"]}'))
    ask().then(ask).then(() => console.log('The task is done.'))`
  const idler = await seatOf({ ...dscode, command: () => [process.execPath, '-e', source], execArgs: [] })
  await expect(perform(idler, { ...ONE_REPLY, steps: 1 })).rejects.toThrow('a command left no line')
}, 30_000)

test('a change of tools breaks the prefix, wherever they stand in the JSON', () => {
  const request = (messages, tools) => ({ at: 0, chunks: [Buffer.from(JSON.stringify({ messages, tools }))] })
  const long = 'x'.repeat(1000)
  expect(repeatedPrefix([request([long], ['a']), request([long, 'more'], ['a'])])).toBe(100)
  expect(repeatedPrefix([request([long], ['a']), request([long, 'more'], ['b'])])).toBeLessThan(1)
})

test('the table gives medians as multiples of the peers that have one', () => {
  const values = { dscode: median([100, 9, 20, 30]), codex: median([50]), pi: median([undefined]) }
  expect(table(CONTESTANTS, [{ label: 'work', unit: 'ms', values }])).toContain(
    '| work | 25 ms | 50 ms | - | 0.50 | - |',
  )
})

test('a peer that is not installed is reported as absent', () => {
  vi.stubEnv('DSCODE_PEERS', temporaryFolder())
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(findPeer('codex')).toBeUndefined()
})
