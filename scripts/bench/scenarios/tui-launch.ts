import { setTimeout as delay } from 'node:timers/promises'
import { interleave, medians, type Scenario, type Seat } from '../scenario.ts'
import { inTerminal } from '../terminal.ts'

const KEY = '§'
/** The key is pressed again and again, so that a contestant which drops early keys is timed all the same. */
const KEY_EVERY_MS = 20
/** For the rest of the start, which must not overlap the next contestant's. */
const SETTLE_MS = 1000

function launch(seat: Seat): Promise<number> {
  // Codex would otherwise leave a server running after the benchmark.
  return inTerminal(seat, seat.name === 'codex' ? ['--no-daemon'] : [], async (terminal, launchedAt) => {
    const typing = setInterval(() => terminal.type(KEY), KEY_EVERY_MS)
    await terminal.shows(KEY).finally(() => clearInterval(typing))
    const elapsed = performance.now() - launchedAt
    await delay(SETTLE_MS)
    // An ordinary exit, since that is when a contestant may save its caches.
    for (const key of ['\x15', '\x04']) {
      terminal.type(key)
      await delay(200)
    }
    await Promise.race([terminal.exited, delay(SETTLE_MS)])
    return elapsed
  })
}

export default {
  title: 'TUI',
  async run({ contestants, runs, seat }) {
    const seats = await Promise.all(contestants.map(seat))
    await interleave(seats, 1, launch)
    const samples = await interleave(seats, runs, launch)
    return [{ label: 'launch to a typed character', unit: 'ms', values: medians(samples, ms => ms) }]
  },
} satisfies Scenario
