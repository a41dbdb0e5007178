import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { inFreshClones } from './large-repository.ts'
import { type TimedRun, timedRun } from './measure.ts'
import { bodyOf, type ModelRequest, repeatedPrefix } from './model.ts'
import { interleave, medians, type Row, type Scenario, type Seat } from './scenario.ts'
import type { Reply } from './wire.ts'

/** What the model asks for: a number of shell steps, then an answer. */
export interface Task {
  steps: number
  /** Added to each step's command, with how its output ends. */
  prints?: { command: string; end: string }
  deltas: string[]
  /** How long the model waits before each reply. */
  thinksMs?: number
}

export interface Outcome extends TimedRun {
  /** The time beyond the model's waiting. */
  addedMs: number
  firstRequestKb: number
  stepMs?: number
  repeatedPercent?: number
}

export const ONE_REPLY: Task = { steps: 0, deltas: ['The ', 'task ', 'is ', 'done.'] }
export const FIRST_RUN: Task = { ...ONE_REPLY, steps: 20 }

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1)

/** Has a contestant do a task, and throws unless all of it was done. */
export async function perform(seat: Seat, task: Task): Promise<Outcome> {
  const { steps, prints, deltas, thinksMs } = task
  const trace = join(seat.cwd, 'ran.txt')
  const calls = upTo(steps).map((step): Reply => {
    return { command: `echo ${step} >> ran.txt; echo ok${prints ? `; ${prints.command}` : ''}` }
  })
  const requests = seat.model.play([...calls, { deltas }], { thinksMs })
  const run = await timedRun(seat.exec('Do the task.'), seat)
  const ran = existsSync(trace) ? readFileSync(trace, 'utf8') : ''
  rmSync(trace, { force: true })

  const [first, last] = [requests[0], requests[steps]]
  const fail = (fault: string): Error => new Error(`${seat.name} did not do the work: ${fault}`)
  if (!first || !last || requests.length > steps + 1) throw fail(`${requests.length} requests, not ${steps + 1}`)
  if (ran.trim() !== upTo(steps).join('\n')) throw fail(`a command left no line. The model saw: ${lastMessage(last)}`)
  const outputEnd = prints && JSON.stringify(prints.end).slice(1, -1)
  if (outputEnd && !lastMessage(last).includes(outputEnd)) throw fail('the output did not reach the model')
  if (run.stderr.includes('/rewind cannot')) throw fail('it took no snapshot')
  if (!run.stdout.includes(deltas.join(''))) throw fail('the answer was not printed')
  return {
    ...run,
    addedMs: requests.reduce((ms, { waitedMs }) => ms - waitedMs, run.ms),
    firstRequestKb: bodyOf(first).length / 1000,
    ...(steps ? { stepMs: (last.at - first.at) / steps, repeatedPercent: repeatedPrefix(requests) } : {}),
  }
}

function lastMessage(request: ModelRequest): string {
  const { messages, input } = JSON.parse(bodyOf(request).toString())
  return JSON.stringify((messages ?? input).at(-1))
}

interface Figure extends Omit<Row, 'values'> {
  of(outcome: Outcome): number | undefined
}

const TIME: Figure = { label: 'time', unit: 'ms', of: outcome => outcome.ms }
const SECONDS: Figure = { label: 'time', unit: 's', of: outcome => outcome.ms / 1000 }
const ADDED: Figure = { label: 'time added', unit: 'ms', of: outcome => outcome.addedMs }
const MEMORY: Figure = { label: 'peak memory', unit: 'MB', of: outcome => outcome.peakMb }
const STEP: Figure = { label: 'one step', unit: 'ms', of: outcome => outcome.stepMs }
const REQUEST: Figure = { label: 'first request', unit: 'KB', of: outcome => outcome.firstRequestKb }
const PREFIX: Figure = { label: 'repeated prefix', unit: '%', of: outcome => outcome.repeatedPercent }

function workload(title: string, task: Task, figures: Figure[], maxRuns = Infinity): Scenario {
  return {
    title,
    async run({ contestants, runs, seat }) {
      const seats = await Promise.all(contestants.map(seat))
      for (const cold of seats) await perform(cold, ONE_REPLY)
      const samples = await interleave(seats, Math.min(runs, maxRuns), warm => perform(warm, task))
      return figures.map(({ label, unit, of }) => ({ label, unit, values: medians(samples, of) }))
    },
  }
}

const LONG_RUN: Task = { ...ONE_REPLY, steps: 500, prints: { command: 'seq 1 500', end: '499\n500' } }
const STREAM: Task = { steps: 0, deltas: upTo(50_000).map(index => (index % 10 ? 'word ' : 'stop.')) }
const SLOW_MODEL: Task = { ...ONE_REPLY, steps: 10, thinksMs: 1000 }

function inLargeRepository(title: string, task: Task, figures: Figure[]): Scenario {
  return {
    title,
    async run({ contestants, runs }) {
      const samples = await inFreshClones({ files: 50_000, contestants, runs }, seat => perform(seat, task))
      return figures.map(({ label, unit, of }) => ({ label, unit, values: medians(samples, of) }))
    },
  }
}

export const WORKLOADS: Record<string, Scenario> = {
  reply: workload('One reply', ONE_REPLY, [TIME, MEMORY, REQUEST]),
  steps50: workload('50 steps', { ...ONE_REPLY, steps: 50 }, [TIME, STEP, MEMORY, PREFIX]),
  steps500: workload('500 steps', LONG_RUN, [SECONDS, MEMORY, PREFIX], 1),
  stream: workload('50,000 deltas', STREAM, [TIME, MEMORY]),
  large: inLargeRepository('20 steps among 50,000 files, the first run', FIRST_RUN, [SECONDS, MEMORY]),
  slow: inLargeRepository('10 steps among 50,000 files with a slow model', SLOW_MODEL, [ADDED]),
}
