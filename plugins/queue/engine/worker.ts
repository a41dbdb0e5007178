import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  createPostgresBackend,
  type Job,
  type JobProgress,
  type PostgresPoolConfig,
  type PostgresQueueBackend,
  Worker,
} from 'bullmq'
import { DscodeError } from '../../../lib/errors.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import { DAY_MS, within } from '../../../lib/time.ts'
import type { RunningWorker, WorkOptions } from '../api.ts'
import type { Connection } from './connection.ts'
import { readEnvelope, runOf } from './format.ts'
import { Lease, lockLost, Stop } from './lease.ts'
import { MAX_CLOCK_SKEW_MS } from './reader.ts'
import { runToEnd } from './run.ts'

const TIDY_MS = 3_600_000
const QUIET_MS = 30_000
const CLOSE_MS = 1500
const PAUSE_MS = 500

/** BullMQ pauses only after a refused connection. After any other failure, such as "starting up", it asks again at once. */
class PatientWorker extends Worker<unknown, void, string, PostgresQueueBackend, JobProgress, PostgresPoolConfig> {
  protected override moveToActive(token: string, name?: string): Promise<Job> {
    return super.moveToActive(token, name).catch(error => sleep(PAUSE_MS).then(() => Promise.reject(error)))
  }
}

export async function startWorker(connection: Connection, options: WorkOptions): Promise<RunningWorker> {
  const { bull, config } = connection
  const { perform, print } = options
  requireTrueClock(connection)
  const inHand = new Map<string, { lease: Lease; ended: Promise<void> }>()
  let stop: Stop | undefined

  async function see(job: Job, key: string, lease: Lease): Promise<void> {
    const { id } = runOf(key)
    print(oneLine(`${id} began: ${readEnvelope(job.data).value?.request.repo ?? 'unreadable'}`, 300))
    const { status, detail } = await runToEnd({ key, job, lease, connection }, perform)
    print(oneLine(`${id} ${status}: ${detail}`, 300))
  }

  async function take(job: Job): Promise<void> {
    const key = job.id ?? ''
    const lease = new Lease(job, config.lockSeconds * 1000, () => bull.getJob(key))
    if (stop) lease.stop(stop)
    const ended = see(job, key, lease).finally(() => {
      lease.end()
      inHand.delete(key)
    })
    inHand.set(key, { lease, ended })
    await ended
  }

  const worker = createWorker(connection, options.concurrency, take)
  worker.on('locksRenewed', ({ jobIds }) => {
    for (const key of jobIds) inHand.get(key)?.lease.renewed()
  })
  worker.on('lockRenewalFailed', keys => {
    for (const key of keys) inHand.get(key)?.lease.stop(lockLost())
  })
  const complain = complainer(connection, print)
  worker.on('error', complain)
  await worker.waitUntilReady()
  worker.run().catch(complain)
  const tidy = (): void => void removeOld(connection).catch(complain)
  const tidying = setInterval(tidy, TIDY_MS).unref()
  tidy()

  async function drain(): Promise<void> {
    clearInterval(tidying)
    // BullMQ renews the locks until the last job has ended, but cannot close while it is cut off.
    const closed = worker.close()
    do {
      await Promise.allSettled([...inHand.values()].map(({ ended }) => ended))
      await within(CLOSE_MS, closed)
    } while (inHand.size > 0)
  }
  return {
    drain,
    interrupt() {
      stop = new Stop('interrupted', 'Its worker was stopped. `dscode queue retry ID` starts it anew.')
      for (const { lease } of inHand.values()) lease.stop(stop)
      return drain()
    },
  }
}

function createWorker({ bull, config, settings }: Connection, concurrency: number, take: (job: Job) => Promise<void>) {
  const lockDuration = Math.round(config.lockSeconds * 1000)
  const options = {
    // One renewal that hangs must leave time for the next.
    connection: { ...settings, query_timeout: Math.max(1000, lockDuration / 3) },
    name: `${hostname()}-${process.pid}`,
    concurrency,
    autorun: false,
    lockDuration,
    // Often, since each renewal is also when a cancel is noticed.
    lockRenewTime: Math.min(2000, lockDuration / 5),
    stalledInterval: Math.round(lockDuration / 6),
    runRetryDelay: PAUSE_MS,
    // A run is never made twice, whatever options its writer gave it.
    maxStalledCount: 0,
    maxStartedAttempts: 1,
  }
  return new PatientWorker(bull.name, take, options, createPostgresBackend)
}

function requireTrueClock({ clockSkewMs }: Connection): void {
  if (clockSkewMs <= MAX_CLOCK_SKEW_MS) return
  throw new DscodeError('CLOCK_SKEW', {
    message: `This machine's clock is ${Math.round(clockSkewMs / 1000)} s from the database's, and locks depend on it.`,
    hint: 'Set both clocks right.',
  })
}

async function removeOld({ bull, outcomes, config }: Connection): Promise<void> {
  await outcomes.dropExpiredArtifacts()
  for (const state of ['completed', 'failed'] as const) await bull.clean(Math.round(config.jobDays * DAY_MS), 0, state)
}

/** A database that is away fails many queries a second. */
function complainer({ address }: Connection, print: WorkOptions['print']): (error: Error) => void {
  let printedAt = 0
  return error => {
    if (Date.now() - printedAt < QUIET_MS) return
    printedAt = Date.now()
    print(oneLine(`Trouble with the queue, and the worker goes on: ${address.mask(error.message || error.name)}`, 300))
  }
}
