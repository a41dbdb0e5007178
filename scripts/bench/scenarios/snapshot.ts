import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fill } from '../large-repository.ts'
import { median, timedRun } from '../measure.ts'
import type { Scenario, Seat } from '../scenario.ts'

/** A turn of one command. The opening snapshot falls between its two requests, and the closing one after the last. */
async function turn(seat: Seat, flags: string[] = []): Promise<{ opening: number; closing: number }> {
  const requests = seat.model.play([{ command: 'echo changed >> package-0/module-0/file-0.ts' }, { deltas: ['Done.'] }])
  const { stdout } = await timedRun([...seat.exec('Do the task.'), '--json', ...flags], seat)
  const ended = performance.now()
  const [first, last] = requests
  if (!first || !last || stdout.includes('/rewind cannot')) throw new Error(`The turn failed: ${stdout}`)
  return { opening: last.at - first.at, closing: ended - last.at }
}

export default {
  title: 'Snapshots of 50,000 untracked files, less the same turn without rewind',
  async run({ contestants, runs, seat: takeSeat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const seat = await takeSeat(dscode)
    fill(seat.cwd, 50_000)
    const off = join(seat.home, 'no-rewind.yml')
    writeFileSync(off, '- { id: rewind, disabled: true }\n')
    const first = await turn(seat)
    const [opening, closing]: [number[], number[]] = [[], []]
    for (let run = 0; run < runs; run++) {
      const [without, measured] = [await turn(seat, ['--patch', off]), await turn(seat)]
      opening.push(measured.opening - without.opening)
      closing.push(measured.closing - without.closing)
    }

    const changed = (): number => readFileSync(join(seat.cwd, 'package-0/module-0/file-0.ts'), 'utf8').length
    const before = changed()
    await timedRun([...seat.exec('/rewind last files --yes'), '--continue'], seat)
    if (changed() !== before - 'changed\n'.length) throw new Error('The last snapshot did not restore the file.')
    return [
      { label: 'The first, with its step', unit: 's', values: { dscode: first.opening / 1000 } },
      { label: "Later, before a turn's first change", unit: 'ms', values: { dscode: median(opening) } },
      { label: 'Later, at the end of the turn', unit: 'ms', values: { dscode: median(closing) } },
    ]
  },
} satisfies Scenario
