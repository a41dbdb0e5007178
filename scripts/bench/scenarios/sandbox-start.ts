import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { median, timedRun } from '../measure.ts'
import type { Row, Scenario, Seat } from '../scenario.ts'

const TREES: Record<string, (cwd: string) => void> = {
  'an empty repository': () => {},
  '1,000 nested repositories': cwd => {
    for (let number = 0; number < 1000; number++) {
      cpSync(join(cwd, '.git'), join(cwd, `vendor/library-${number}/.git`), { recursive: true })
    }
  },
  '2,000 instruction files': cwd => {
    for (let number = 0; number < 2000; number++) {
      mkdirSync(join(cwd, `package-${number}`))
      writeFileSync(join(cwd, `package-${number}/AGENTS.md`), `Rule ${number}: keep the lines short.\n`.repeat(30))
    }
  },
}

/** From the reply that holds a command to the request that holds its result, for the first command and the next. */
async function commands(seat: Seat, flags: string[]): Promise<{ first: number; next: number }> {
  const requests = seat.model.play([{ command: 'echo ran' }, { command: 'touch ran' }, { deltas: ['Done.'] }])
  await timedRun([...seat.exec('Do the task.'), ...flags], seat)
  // It throws unless the command ran.
  rmSync(join(seat.cwd, 'ran'))
  const [start = 0, first = 0, next = 0] = requests.map(({ at }) => at)
  return { first: first - start, next: next - first }
}

export default {
  title: 'The sandbox, without rewind',
  async run({ contestants, runs, seat: takeSeat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const rows: Row[] = []
    for (const [name, fill] of Object.entries(TREES)) {
      const seat = await takeSeat(dscode)
      fill(seat.cwd)
      const off = join(seat.home, 'no-rewind.yml')
      writeFileSync(off, '- { id: rewind, disabled: true }\n')
      const samples = []
      for (let run = 0; run <= runs; run++) samples.push(await commands(seat, ['--patch', off]))
      const [cold, ...later] = samples
      rows.push(
        { label: `${name}: first command ever`, unit: 'ms', values: { dscode: cold?.first } },
        {
          label: `${name}: first of a later run`,
          unit: 'ms',
          values: { dscode: median(later.map(({ first }) => first)) },
        },
        { label: `${name}: the next command`, unit: 'ms', values: { dscode: median(later.map(({ next }) => next)) } },
      )
    }
    return rows
  },
} satisfies Scenario
