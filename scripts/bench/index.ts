import { existsSync, readdirSync } from 'node:fs'
import { constants } from 'node:os'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import yargs from 'yargs'
import { CONTESTANTS, type Contestant } from './contestants.ts'
import { hardware, table } from './report.ts'
import { type Row, type Scenario, type Seat, takeSeat } from './scenario.ts'
import { WORKLOADS } from './workloads.ts'

const SCENARIOS = join(import.meta.dirname, 'scenarios')
const scenarioNames = (existsSync(SCENARIOS) ? readdirSync(SCENARIOS) : [])
  .filter(file => file.endsWith('.ts'))
  .map(file => basename(file, '.ts'))

function listFlag(describe: string, choices: string[]) {
  const coerce = (words: string[]): string[] => words.flatMap(word => word.split(','))
  return { type: 'string', array: true, requiresArg: true, describe, choices, coerce } as const
}

const contestantNames = CONTESTANTS.map(({ name }) => name)
const flags = yargs(process.argv.slice(2))
  .usage('npm run bench -- [options]\n\nEverything runs, unless --workloads or --scenarios names a part.')
  .options({
    only: listFlag('Contestants', contestantNames),
    workloads: listFlag('Workloads', Object.keys(WORKLOADS)),
    scenarios: listFlag('Files of scripts/bench/scenarios', scenarioNames),
    runs: { type: 'number', default: 5, describe: 'Runs of each; steps500 runs once' },
  })
  .check(({ runs }) => (Number.isInteger(runs) && runs > 0) || '--runs takes a whole number above 0')
  .example('npm run bench -- --only dscode,codex --workloads reply', '')
  .version(false)
  .strict()
  .parseSync()

const notes: string[] = []
const seats: Seat[] = []

function clearSeats(): void {
  for (const seat of seats.splice(0)) seat.remove()
}

function canBeHad(contestant: Contestant): boolean {
  try {
    contestant.command()
    return true
  } catch (error) {
    notes.push(`Skipped ${contestant.title}: ${(error as Error).message}`)
    return false
  }
}

async function chosenScenarios(): Promise<Scenario[]> {
  const everything = !flags.workloads && !flags.scenarios
  const workloads = Object.entries(WORKLOADS).filter(([name]) => everything || flags.workloads?.includes(name))
  const files = (everything ? scenarioNames : (flags.scenarios ?? [])).map(name => join(SCENARIOS, `${name}.ts`))
  const modules: { default: Scenario }[] = await Promise.all(files.map(file => import(pathToFileURL(file).href)))
  return [...workloads.map(([, workload]) => workload), ...modules.map(module => module.default)]
}

async function rowsOf(scenario: Scenario, contestants: Contestant[]): Promise<Row[]> {
  console.error(`Measuring: ${scenario.title}`)
  async function seat(contestant: Contestant): Promise<Seat> {
    const taken = await takeSeat(contestant)
    seats.push(taken)
    return taken
  }
  try {
    const rows = await scenario.run({ contestants, runs: flags.runs, seat })
    return rows.map(row => ({ ...row, label: `${scenario.title}: ${row.label}` }))
  } catch (error) {
    notes.push(`Failed ${scenario.title}: ${(error as Error).message}`)
    process.exitCode = 1
    return []
  } finally {
    clearSeats()
  }
}

const contestants = CONTESTANTS.filter(({ name }) => flags.only?.includes(name) ?? true).filter(canBeHad)
const machine = hardware()
const rows: Row[] = []

function report(): void {
  console.log([`${machine}. Medians of ${flags.runs}.`, table(contestants, rows), ...notes].join('\n\n'))
}

// A whole run takes minutes, so an interrupted one still reports what it finished.
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(signal, () => {
    report()
    process.exit(128 + constants.signals[signal])
  })
}
process.on('exit', clearSeats)

for (const scenario of await chosenScenarios()) rows.push(...(await rowsOf(scenario, contestants)))
report()
