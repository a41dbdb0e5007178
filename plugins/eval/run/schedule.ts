import { setMaxListeners } from 'node:events'
import { messageOf } from '../../../lib/errors.ts'
import { unlessAborted } from '../../../lib/time.ts'
import type { Trial } from '../model.ts'
import { budgetSpent, type Fault } from '../results.ts'
import type { PlannedTrial } from './plan.ts'
import type { Progress } from './progress.ts'
import { type Bench, runTrial, type TrialEnding } from './trial.ts'

/** A provider that fails so many of a set-up's trials in a row is down. */
const MAX_FAILURES_IN_A_ROW = 5
/** A Host that is stopping waits two seconds, and the report must be out by then. The next run tidies what is left. */
const GRACE_MS = 1500

interface Schedule {
  waiting: PlannedTrial[]
  jobs: number
  progress: Progress
  /** Aborting it ends the trials that are running, and they are not counted. */
  signal: AbortSignal
}

type Halt = Fault | { kind: 'interrupted' }

/** Runs the trials and stores their results. Returns what cut that short, if anything did. */
export async function runAll(bench: Bench, { waiting, jobs, progress, signal }: Schedule): Promise<Halt | undefined> {
  const stopping = new AbortController()
  // Each job listens to it, and Node warns of a leak above ten.
  setMaxListeners(0, stopping.signal)
  if (signal.aborted) stopping.abort()
  signal.addEventListener('abort', () => stopping.abort())
  const { results, config } = bench
  const queue = waiting.values()
  const failures = new Map<string, number>()
  let halt: Fault | undefined

  function outage({ setup, status, detail }: Trial): Fault | undefined {
    const inARow = status === 'provider-failure' ? (failures.get(setup) ?? 0) + 1 : 0
    failures.set(setup, inARow)
    if (inARow < MAX_FAILURES_IN_A_ROW) return undefined
    return { kind: 'fatal', message: `The provider has failed ${inARow} trials in a row. ${detail}` }
  }

  async function perform(planned: PlannedTrial): Promise<Fault | undefined> {
    const message = budgetSpent({ spent: results.spent(config.run), maxCost: config.maxCost ?? Infinity })
    if (message) return { kind: 'budget', message }
    progress.began(planned)
    const { trial, halt: fault } = await runTrial(bench, planned, stopping.signal).catch(
      (error): TrialEnding => (stopping.signal.aborted ? {} : { halt: { kind: 'fatal', message: messageOf(error) } }),
    )
    if (trial) results.keep(planned.key, trial)
    progress.ended(planned, trial)
    // Ctrl-C reaches a trial's process too, and it may be the first to tell.
    if (!trial && !fault) stopping.abort()
    const cause = trial ? outage(trial) : fault
    return cause?.kind === 'fatal'
      ? { ...cause, message: `Stopped at ${progress.nameOf(planned)}. ${cause.message}` }
      : cause
  }

  async function work(): Promise<void> {
    for (const planned of queue) {
      if (halt || stopping.signal.aborted) return
      const fault = await perform(planned)
      halt ??= fault
      // When a budget is spent, the others stop at their next request, so one that needs no more is still judged.
      if (fault?.kind === 'fatal') stopping.abort()
    }
  }

  await unlessAborted(signal, Promise.all(Array.from({ length: jobs }, work)), GRACE_MS).catch(error => {
    if (!signal.aborted) throw error
  })
  return halt ?? (stopping.signal.aborted ? { kind: 'interrupted' } : undefined)
}
