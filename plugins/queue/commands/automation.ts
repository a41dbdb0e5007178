// One run of an automation that has a queue. The `runner` row starts this process, and reads the outcome that it prints.
import { json } from 'node:stream/consumers'
import { messageOf } from '../../../lib/errors.ts'
import { oneLine, plainText } from '../../../lib/terminal-text.ts'
import { MAX_TIMER_SECONDS } from '../../../lib/time.ts'
import type { Outcome, Job as Run } from '../../runner/api.ts'
import type { JobQueue, QueuedJob } from '../api.ts'
import { parseRequest } from '../request.ts'
import { type Context, checkoutOf } from './context.ts'
import { followedTarget } from './local-target.ts'
import { commandFor, hasEnded, idOf } from './wording.ts'

/** On top of the run's own limit, which its worker keeps: for the clone, the patch and the push. */
const GRACE_SECONDS = 900
/** A Host that stops gives its runs two seconds. */
const HURRIED_MS = 1200
/** For a cancelled job to give its tokens and its session. */
const WIND_UP_MS = 30_000

type Running = Context<Record<never, never>, 'processes' | 'history'>

interface Ending {
  job: QueuedJob
  /** Set if this process ended it. */
  cut?: Pick<Outcome, 'status'> & { detail: string }
}

export async function runAutomation(context: Running): Promise<void> {
  const { host, services, print } = context
  const stopped = new AbortController()
  process.once('disconnect', () => stopped.abort())
  if (process.connected === false) stopped.abort()
  host.hooks.signal.tap('queue', () => {
    stopped.abort()
    return true
  })

  const run = (await json(process.stdin)) as Run
  const checkout = checkoutOf(context, 'An automation on a queue needs one, with a remote.')
  const { repo, commit, folder } = await followedTarget(checkout, host.workspace)
  const automation = { id: run.automationId, event: run.event }
  const request = parseRequest({ repo, commit, folder, goal: run.prompt, options: run.options, automation })
  const queue = await services.queue.open(run.queue)
  for (const job of await queue.submit([{ request, requestId: run.runId }])) {
    const seconds = run.options.timeoutSeconds ?? MAX_TIMER_SECONDS
    print({ json: await outcomeOf(context, queue, await endOf(queue, job, seconds, stopped.signal)), text: '' })
  }
}

async function endOf(queue: JobQueue, job: QueuedJob, seconds: number, stopped: AbortSignal): Promise<Ending> {
  const followFor = (ms: number, ...others: AbortSignal[]): Promise<QueuedJob> => {
    const timeout = AbortSignal.timeout(Math.ceil(Math.min(ms, MAX_TIMER_SECONDS * 1000)))
    const signal = AbortSignal.any([timeout, ...others])
    // Naming the timeout here also keeps it from being collected before it fires.
    const isOver = (): boolean => timeout.aborted || signal.aborted
    return queue.follow(job.id, { signal }).catch(error => (isOver() ? queue.get(job.id) : Promise.reject(error)))
  }
  let seen = job
  try {
    seen = await followFor(seconds * 1000, stopped)
    if (seen.status === 'running') seen = await followFor((seconds + GRACE_SECONDS) * 1000, stopped)
    if (hasEnded(seen)) return { job: seen }
    await queue.cancel(job.id)
    const last = await (stopped.aborted ? followFor(HURRIED_MS) : followFor(WIND_UP_MS, stopped))
    if (last.status === 'completed') return { job: last }
    const detail = stopped.aborted
      ? 'The process that had started it was stopped, so its job was cancelled.'
      : seen.status === 'queued'
        ? `No worker of the queue "${queue.name}" took it in ${seconds} s, so its job was cancelled.`
        : 'Its worker gave no result in time, so its job was cancelled.'
    return { job: last, cut: { status: stopped.aborted ? 'interrupted' : 'failed', detail } }
  } catch (error) {
    return { job: seen, cut: { status: 'failed', detail: `${messageOf(error)} Its job may still run.` } }
  }
}

async function outcomeOf(
  { host, services }: Running,
  queue: JobQueue,
  { job, cut }: Ending,
): Promise<Outcome & { sessionId?: string }> {
  const { usage, artifacts } = job
  const notes = [artifacts.patch?.missing]
  let sessionId: string | undefined
  try {
    const packed = artifacts.log && (await queue.artifact(job.id, 'log'))
    sessionId = packed && (await services.history.unpack({ packed, workspace: host.workspace })).id
  } catch (error) {
    notes.push(messageOf(error))
  }
  // First, since a long detail is cut.
  const naming = `Job ${idOf(job)}${artifacts.patch?.bytes ? ` has changes: ${commandFor('apply', job)}` : '.'}`
  const lines = [naming, ...notes.map(note => note && oneLine(note, 500)), cut?.detail ?? job.detail]
  const { status } = cut ?? job
  return {
    status: status === 'completed' || status === 'blocked' || status === 'failed' ? status : 'interrupted',
    detail: plainText(lines.filter(Boolean).join('\n')),
    // A count below zero would raise the day's budget.
    tokens: usage ? Math.min(Math.max(0, usage.inputTokens + usage.outputTokens), Number.MAX_SAFE_INTEGER) : 0,
    sessionId,
  }
}
