import { setTimeout as sleep } from 'node:timers/promises'
import type { Job } from 'bullmq'
import { messageOf } from '../../../lib/errors.ts'
import { oneLine, plainText } from '../../../lib/terminal-text.ts'
import { DAY_MS, unlessAborted, within } from '../../../lib/time.ts'
import type { Artifacts, JobResult, PerformJob } from '../api.ts'
import type { QueueConfig } from '../config.ts'
import type { Connection } from './connection.ts'
import { type Outcome, readEnvelope, runOf } from './format.ts'
import { type Lease, Stop } from './lease.ts'

const MAX_LINES = 2000
const MAX_LINE_LENGTH = 500
const MEGABYTE = 1024 * 1024
/** For a run that has been told to stop. */
const WIND_UP_MS = 60_000
/** How long a result waits for a database that has gone away. */
const PATIENCE_MS = 600_000
const PAUSE_MS = 250

export interface Run {
  key: string
  job: Job
  lease: Lease
  connection: Connection
}

/** Does one run, and stores how it ended. */
export async function runToEnd(run: Run, perform: PerformJob): Promise<Outcome> {
  const { key, lease, connection } = run
  const lines = linesOf(run)
  const { patch, log, ...result } = await attempt(run, perform, lines.add)
  const { outcome, kept } = withinLimits(result, { patch, log }, connection.config)
  await within(connection.config.lockSeconds * 1000, lines.written())
  try {
    return await whenReachable(AbortSignal.timeout(PATIENCE_MS), async () => {
      if (!(await lease.isHeld())) return dropped(outcome, 'the worker had lost its lock on the job.')
      await connection.outcomes.write(key, outcome, kept)
      return outcome
    })
  } catch {
    return dropped(outcome, 'the database stayed away.')
  }
}

function dropped({ pushed }: Outcome, why: string): Outcome {
  const push = pushed ? ` It had pushed ${pushed.branch}.` : ''
  return { status: 'interrupted', detail: `Its result was not stored, since ${why}${push}` }
}

async function attempt(run: Run, perform: PerformJob, report: (line: string) => void): Promise<JobResult & Artifacts> {
  const { key, job, lease } = run
  const { signal } = lease
  const { value: envelope, problem } = readEnvelope(job.data)
  if (!envelope) return { status: 'failed', detail: problem }
  if (job.repeatJobKey) return { status: 'failed', detail: 'Workers take no job that repeats. Use an automation.' }
  const confirm = (): Promise<void> => whenReachable(signal, () => unlessAborted(signal, lease.check()))
  try {
    await confirm()
    const assignment = { id: runOf(key).id, request: envelope.request, signal, report, confirm }
    const result = await unlessAborted(signal, perform(assignment), WIND_UP_MS)
    // What was finished, or pushed, before the signal came is not made less by it.
    if (!signal.aborted || result.status === 'completed') return result
    // Its first line says only that it stopped. The rest is about what it leaves.
    const { status, detail } = ending(signal.reason)
    return { ...result, status, detail: result.detail.replace(/^.*/, () => detail) }
  } catch (error) {
    return ending(signal.reason ?? error)
  }
}

function ending(cause: unknown): JobResult {
  return { status: cause instanceof Stop ? cause.status : 'failed', detail: messageOf(cause) }
}

/** Waits out a database that is away, until the signal aborts. */
async function whenReachable<T>(signal: AbortSignal, query: () => Promise<T>): Promise<T> {
  for (;;) {
    signal.throwIfAborted()
    try {
      return await query()
    } catch {
      await sleep(PAUSE_MS)
    }
  }
}

/** What watchers see, in order. A line that cannot be stored soon is left out; the session's log has it all. */
function linesOf({ job, connection }: Run): { add(line: string): void; written(): Promise<unknown> } {
  let count = 0
  let writing: Promise<unknown> = Promise.resolve()
  return {
    add(line) {
      if (++count > MAX_LINES + 1) return
      const text = count > MAX_LINES ? `Only ${MAX_LINES} lines are shown. The rest is in the session's log.` : line
      const patience = AbortSignal.timeout(connection.config.lockSeconds * 1000)
      const write = (): Promise<number> => job.log(plainText(oneLine(text, MAX_LINE_LENGTH)))
      writing = writing.then(() => whenReachable(patience, write)).catch(() => {})
    },
    written: () => writing,
  }
}

function withinLimits(result: JobResult, made: Artifacts, config: QueueConfig): { outcome: Outcome; kept: Artifacts } {
  const kept: Artifacts = {}
  const artifacts: Outcome['artifacts'] = {}
  for (const [name, setting] of [
    ['patch', 'maxPatchMegabytes'],
    ['log', 'maxLogMegabytes'],
  ] as const) {
    const bytes = made[name]?.length
    if (!bytes) continue
    const fits = bytes <= config[setting] * MEGABYTE
    const limit = `the worker's "${setting}" of ${config[setting]}`
    artifacts[name] = fits ? { bytes } : { missing: `The ${name} was not kept: its ${bytes} bytes are over ${limit}.` }
    if (fits) kept[name] = made[name]
  }
  const endedAt = Date.now()
  const expiresAt = Math.round(endedAt + config.artifactDays * DAY_MS)
  return { kept, outcome: { ...result, artifacts, endedAt, expiresAt } }
}
