import type { ServiceName } from '../../../host/api.ts'
import type { AdminContext, Flags } from '../../../kit/command-api.ts'
import { DscodeError, usageError } from '../../../lib/errors.ts'
import { oneLine, plainText } from '../../../lib/terminal-text.ts'
import type { ArtifactName, JobQueue, JobRequest, QueuedJob } from '../api.ts'
import { parseRequest } from '../request.ts'
import { Checkout } from './checkout.ts'
import type { queueFlag } from './flags.ts'
import { commandFor, hasEnded } from './wording.ts'

export type Context<F extends Flags = typeof queueFlag, Needs extends ServiceName = never> = AdminContext<
  F,
  'queue' | Needs
>
type WithGit = Pick<Context<typeof queueFlag, 'processes'>, 'host' | 'services'>

export async function namedJob({ services, args, positional }: Context): Promise<{ queue: JobQueue; job: QueuedJob }> {
  const queue = await services.queue.open(args.queue)
  return { queue, job: await queue.get(positional('id')) }
}

export function checkoutOf({ host, services: { processes } }: WithGit, hint: string): Checkout {
  const stopping = new AbortController()
  host.hooks.stopping.tap('queue', () => stopping.abort())
  return new Checkout(host.workspace, { processes, home: host.home, signal: stopping.signal }, hint)
}

/** The checkout that the user is in, with its name for the job's repository. Throws if it is another's. */
export async function checkoutFor(
  context: WithGit,
  job: QueuedJob,
): Promise<{ checkout: Checkout; remote: string; request: JobRequest }> {
  const request = parseRequest(job.request)
  const repo = oneLine(request.repo, 300)
  const hint = `Run this in a clone of ${repo}, or name one with --workspace.`
  const checkout = checkoutOf(context, hint)
  const remote = await checkout.remoteAt(request.repo)
  if (!remote) throw usageError(`That job is for another repository: no remote of ${checkout.top} has its URL.`, hint)
  return { checkout, remote, request }
}

/** Throws, with the reason, if there is none. */
export async function artifactOf(queue: JobQueue, job: QueuedJob, name: ArtifactName): Promise<Buffer> {
  if (!hasEnded(job)) {
    const hint = `Wait for it with: ${commandFor('watch', job)}`
    throw new DscodeError('JOB_NOT_ENDED', { message: `The job is ${job.status}, so it has no ${name} yet.`, hint })
  }
  const bytes = await queue.artifact(job.id, name)
  if (bytes) return bytes
  const message = name === 'patch' ? 'The job changed no file, so it has no patch.' : 'The job left no session.'
  throw new DscodeError('ARTIFACT_MISSING', { message, hint: `See: ${commandFor('show', job)}` })
}

/** At once: the Host keeps its warnings for the end, which may be hours away. */
export function warn(text: string): void {
  process.stderr.write(`dscode: ${plainText(text)}\n`)
}

/** A job that no worker hears of would wait in silence. */
export async function warnIfUnattended(queue: JobQueue): Promise<void> {
  if ((await queue.workers()) > 0) return
  const flag = queue.name === 'default' ? '' : ` --queue ${queue.name}`
  warn(`No worker is listening on the queue "${queue.name}". Jobs wait until one is: dscode worker${flag}`)
}
