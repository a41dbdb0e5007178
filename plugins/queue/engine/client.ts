import { setTimeout as sleep } from 'node:timers/promises'
import { DscodeError } from '../../../lib/errors.ts'
import type { JobQueue, QueuedJob } from '../api.ts'
import { type Connection, connect, type Target } from './connection.ts'
import { FORMAT, keyOf } from './format.ts'
import { Reader } from './reader.ts'
import { JOB_NAME, submit } from './submit.ts'

const POLL_MS = 300
/** How long a watcher waits for a database that has gone away. */
const PATIENCE_MS = 120_000

const hasEnded = ({ status }: QueuedJob): boolean => status !== 'queued' && status !== 'running'

export async function openQueue(target: Target): Promise<JobQueue & { close(): Promise<void> }> {
  const connection = await connect(target)
  const reader = new Reader(connection)
  const explained =
    <Args extends unknown[], T>(work: (...args: Args) => Promise<T>) =>
    (...args: Args): Promise<T> =>
      work(...args).catch(error =>
        Promise.reject(error?.name === 'AbortError' ? error : connection.address.explain(error)),
      )
  const get = async (id: string): Promise<QueuedJob> => reader.one(await reader.resolve(id))
  return {
    name: target.name,
    submit: explained(submissions => submit(connection, reader, submissions)),
    list: explained(filter => list(reader, filter)),
    get: explained(get),
    follow: explained(async (id, options) => follow(connection, reader, await reader.resolve(id), options)),
    cancel: explained(async id => cancel(connection, reader, await get(id))),
    retry: explained(async id => retry(connection, reader, await get(id))),
    artifact: explained(async (id, name) => {
      const job = await get(id)
      const missing = job.artifacts[name]?.missing
      if (missing) throw new DscodeError('ARTIFACT_MISSING', { message: missing })
      return connection.outcomes.artifact(keyOf(job), name)
    }),
    workers: explained(() => connection.bull.getWorkersCount()),
    work: explained(async options => (await import('./worker.ts')).startWorker(connection, options)),
    close: connection.close,
  }
}

async function list(
  reader: Reader,
  { statuses, offset = 0, limit = Number.POSITIVE_INFINITY }: Parameters<JobQueue['list']>[0] = {},
): ReturnType<JobQueue['list']> {
  const found = await reader.many([...(await reader.latestKeys()).values()])
  const jobs = found
    .sort((a, b) => b.job.submittedAt - a.job.submittedAt || b.position - a.position)
    .map(({ job }) => job)
    .filter(({ status }) => !statuses?.length || statuses.includes(status))
  return { jobs: jobs.slice(offset, offset + limit), total: jobs.length }
}

async function follow(
  { bull }: Connection,
  reader: Reader,
  key: string,
  { onLine, signal }: Parameters<JobQueue['follow']>[1] = {},
): Promise<QueuedJob> {
  let shown = 0
  let answeredAt = Date.now()
  for (;;) {
    try {
      // The lines are read last, since a worker writes them all before the result.
      const job = await reader.one(key)
      const lines = onLine && job.status !== 'queued' ? (await bull.getJobLogs(key, shown)).logs : []
      shown += lines.length
      for (const line of lines) onLine?.(line)
      if (hasEnded(job)) return job
      answeredAt = Date.now()
    } catch (error) {
      if (error instanceof DscodeError || Date.now() - answeredAt > PATIENCE_MS) throw error
    }
    await sleep(POLL_MS, undefined, { signal })
  }
}

async function cancel({ bull, outcomes }: Connection, reader: Reader, job: QueuedJob): Promise<QueuedJob> {
  if (hasEnded(job)) return job
  const key = keyOf(job)
  const run = await bull.getJob(key)
  await run?.updateData({ ...run.data, isCancelled: true })
  // If no worker has it even now, whichever takes it will see the mark, and not begin.
  if ((await reader.one(key)).status === 'queued') {
    await outcomes.write(key, { status: 'cancelled', detail: 'It was cancelled before it began.', endedAt: Date.now() })
  }
  return reader.one(key)
}

async function retry({ bull }: Connection, reader: Reader, job: QueuedJob): Promise<QueuedJob> {
  const { id, run, status, request, detail } = job
  if (!hasEnded(job) || status === 'completed' || !request) {
    throw new DscodeError('JOB_NOT_RETRIED', {
      message: request ? `Job ${id} is ${status}, so it was not started anew.` : `Job ${id} cannot be read. ${detail}`,
      hint: hasEnded(job) ? 'Submit a new job instead.' : 'Wait for it to end, or cancel it first.',
    })
  }
  const key = keyOf({ id, run: run + 1 })
  await bull.add(JOB_NAME, { format: FORMAT, request }, { jobId: key })
  return reader.one(key)
}
