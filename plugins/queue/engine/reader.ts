import { setTimeout as sleep } from 'node:timers/promises'
import type { Job, JobType } from 'bullmq'
import { DscodeError } from '../../../lib/errors.ts'
import { localTime } from '../../../lib/time.ts'
import type { JobRequest, QueuedJob } from '../api.ts'
import type { Connection } from './connection.ts'
import { type Outcome, readEnvelope, readOutcome, readTime, runOf } from './format.ts'

export const MAX_CLOCK_SKEW_MS = 5000
const SWEEP_MS = 1000
const BATCH = 50
/** In the order of a job's life, so that one which moves on meanwhile is still seen. A stalled job waits again. */
const STATES: JobType[] = [
  'waiting-children',
  'delayed',
  'prioritized',
  'waiting',
  'active',
  'waiting',
  'completed',
  'failed',
]
const LOST = 'Its worker was killed, paused or cut off. `dscode queue retry ID` starts it anew.'

export interface Found {
  job: QueuedJob
  position: number
}

/** Tells what has become of jobs. */
export class Reader {
  readonly #connection: Connection
  #sweep = { at: 0, done: Promise.resolve() }

  constructor(connection: Connection) {
    this.#connection = connection
  }

  /** The key of each job's latest run, by the job's id. */
  async latestKeys(): Promise<Map<string, string>> {
    const latest = new Map<string, string>()
    for (const state of STATES) {
      for (const key of await this.#connection.bull.getRanges([state], 0, -1)) {
        const { id, run } = runOf(key)
        if (run >= runOf(latest.get(id) ?? key).run) latest.set(id, key)
      }
    }
    return latest
  }

  async resolve(prefix: string): Promise<string> {
    const latest = await this.latestKeys()
    const ids = latest.has(prefix) ? [prefix] : [...latest.keys()].filter(id => prefix && id.startsWith(prefix))
    if (ids.length > 1) {
      const message = `${ids.length} jobs have an id that starts with "${prefix}".`
      throw new DscodeError('JOB_AMBIGUOUS', { message, hint: 'Give more of it.' })
    }
    return latest.get(ids[0] ?? '') ?? this.#notFound(prefix)
  }

  async one(key: string): Promise<QueuedJob> {
    return (await this.many([key]))[0]?.job ?? this.#notFound(key)
  }

  async many(keys: string[]): Promise<Found[]> {
    await this.#noticeDeadWorkers()
    const found: Found[] = []
    for (let start = 0; start < keys.length; start += BATCH) {
      const batch = keys.slice(start, start + BATCH)
      const runs = await Promise.all(batch.map(key => this.#connection.bull.getJob(key)))
      const outcomes = await this.#connection.outcomes.read(batch)
      for (const run of runs) {
        if (run?.id) found.push(describe(run, outcomes.get(run.id) ?? (await this.#sealIfLost(run.id, run))))
      }
    }
    return found
  }

  /**
   * BullMQ leaves this check to workers, of which none may be alive. Its first pass marks the running jobs, and its
   * second takes back those whose lock has run out. By a wrong clock, it would take back live ones.
   */
  #noticeDeadWorkers(): Promise<void> {
    const { bull, clockSkewMs } = this.#connection
    const sweep = async (): Promise<void> => {
      await bull.getBackend().moveStalledJobsToWait()
      await sleep(2)
      await bull.getBackend().moveStalledJobsToWait()
    }
    if (clockSkewMs <= MAX_CLOCK_SKEW_MS && Date.now() - this.#sweep.at > SWEEP_MS) {
      this.#sweep = { at: Date.now(), done: sweep().catch(() => {}) }
    }
    return this.#sweep.done
  }

  /** A stalled job waits for a free worker to fail it. It has ended now, and a late result must not change that. */
  async #sealIfLost(key: string, run: Job): Promise<string | undefined> {
    if (run.stalledCounter === 0) return undefined
    const { outcomes } = this.#connection
    const status = readEnvelope(run.data).value?.isCancelled ? 'cancelled' : 'interrupted'
    await outcomes.write(key, { status, detail: LOST, endedAt: Date.now() })
    return (await outcomes.read([key])).get(key)
  }

  #notFound(id: string): never {
    throw new DscodeError('JOB_NOT_FOUND', {
      message: `The queue "${this.#connection.bull.name}" has no job "${id}".`,
      hint: 'It may be in another --queue, or have been removed for its age; `dscode queue list` shows them.',
    })
  }
}

function describe(run: Job, stored: string | undefined): Found {
  const { value: envelope, problem } = readEnvelope(run.data)
  const job: QueuedJob = {
    ...runOf(run.id ?? ''),
    queue: run.queueName,
    status: run.attemptsStarted > 0 ? 'running' : 'queued',
    request: envelope?.request as JobRequest | undefined,
    worker: run.processedBy,
    submittedAt: readTime(run.timestamp) ?? 0,
    startedAt: readTime(run.processedOn),
    artifacts: {},
  }
  const position = envelope?.position ?? 0
  const failure = problem ?? (run.finishedOn ? run.failedReason || 'It ended without a result.' : undefined)
  if (stored !== undefined) return { position, job: { ...job, ...asOfNow(readOutcome(stored)) } }
  if (failure)
    return { position, job: { ...job, status: 'failed', detail: failure, endedAt: readTime(run.finishedOn) } }
  return { position, job: { ...job, ...(envelope?.isCancelled && { isCancelling: true }) } }
}

function asOfNow({ expiresAt, artifacts = {}, ...result }: Outcome): Partial<QueuedJob> {
  if (expiresAt === undefined || expiresAt > Date.now()) return { ...result, artifacts }
  const expired = Object.entries(artifacts).map(([name, state]) => {
    const missing = `The ${name} expired on ${localTime(expiresAt)}, by the worker's "artifactDays".`
    return [name, state && 'missing' in state ? state : { missing }]
  })
  return { ...result, artifacts: Object.fromEntries(expired) }
}
