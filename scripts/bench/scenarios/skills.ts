import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { median, timedRun } from '../measure.ts'
import { bodyOf } from '../model.ts'
import type { Row, Scenario, Seat } from '../scenario.ts'

const COUNTS = [10, 1000]
const WORK = {
  'one reply': [],
  'one command': [{ command: 'echo ran' }],
}

function commitSkills({ cwd, env }: Seat, count: number): void {
  for (let number = 0; number < count; number++) {
    const folder = join(cwd, `.agents/skills/task-${number}`)
    const matter = `name: task-${number}\ndescription: Use this when the user asks for task ${number}, or for its report.`
    mkdirSync(folder, { recursive: true })
    writeFileSync(
      join(folder, 'SKILL.md'),
      `---\n${matter}\n---\n${`Do the next step of task ${number}.\n`.repeat(40)}`,
    )
  }
  const git = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com']
  execFileSync('git', ['add', '.'], { cwd, env })
  execFileSync('git', [...git, 'commit', '--quiet', '--message', 'Add skills'], { cwd, env })
}

async function start(seat: Seat, steps: { command: string }[]): Promise<number> {
  const requests = seat.model.play([...steps, { deltas: ['Done.'] }])
  const { ms } = await timedRun(seat.exec('Do the task.'), seat)
  const last = requests[steps.length]
  if (last && bodyOf(last).includes('- task-0')) return ms
  throw new Error("The model was not offered the project's skills.")
}

export default {
  title: 'Project skills',
  async run({ contestants, runs, seat: takeSeat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const rows: Row[] = []
    for (const [work, steps] of Object.entries(WORK)) {
      const samples = COUNTS.map(count => ({ count, first: [] as number[], later: [] as number[] }))
      for (let run = 0; run < runs; run++) {
        for (const { count, first, later } of samples) {
          const seat = await takeSeat(dscode)
          commitSkills(seat, count)
          first.push(await start(seat, steps))
          later.push(await start(seat, steps))
        }
      }
      for (const when of ['first', 'later'] as const) {
        for (const sample of samples) {
          const label = `${work} with ${sample.count.toLocaleString('en')}, ${when} run`
          rows.push({ label, unit: 'ms', values: { dscode: median(sample[when]) } })
        }
      }
    }
    return rows
  },
} satisfies Scenario
