import { visibleText } from '../../../lib/terminal-text.ts'
import { artifactOf, type Context, namedJob, warnIfUnattended } from './context.ts'
import type { listFlags, showFlags } from './flags.ts'
import { commandFor, countsOf, describeJob, hasEnded, idOf, jobTable, tallyOf } from './wording.ts'

const SCREENFUL = 50

export async function list(context: Context<typeof listFlags>): Promise<void> {
  const { status, json, offset = 0, limit = json ? Number.POSITIVE_INFINITY : SCREENFUL } = context.args
  const queue = await context.services.queue.open(context.args.queue)
  const { jobs: all } = await queue.list()
  const matching = all.filter(job => !status || [status].flat().includes(job.status))
  const jobs = matching.slice(offset, offset + limit)
  const hasMore = offset + limit < matching.length
  const counts = countsOf(all)
  const text = [
    jobs.length > 0 && jobTable(jobs),
    hasMore && `There are more: add --offset ${offset + limit}, or raise --limit.`,
    all.length > 0 ? tallyOf(all) : `The queue "${queue.name}" has no jobs.`,
  ]
  context.print({
    json: { jobs, counts, hasMore, nextOffset: hasMore ? offset + limit : null },
    text: text.filter(Boolean).join('\n'),
  })
  if (counts.queued > 0) await warnIfUnattended(queue)
}

export async function show(context: Context<typeof showFlags>): Promise<void> {
  const { args, host, print } = context
  const { queue, job } = await namedJob(context)
  if (!args.patch) return print({ json: { job }, text: describeJob(job) })
  const patch = await artifactOf(queue, job, 'patch')
  if (args.json) print({ json: { id: job.id, patch: patch.toString('base64') }, text: '' })
  // git needs every byte as it is, and a terminal must obey none.
  else host.stdout.write(host.stdout.isTerminal ? visibleText(patch.toString()) : patch)
}

export async function cancel(context: Context): Promise<void> {
  const { queue, job: before } = await namedJob(context)
  const job = await queue.cancel(before.id)
  const state = hasEnded(job) ? `is ${job.status}.` : 'is being cancelled. Its worker stops it within seconds.'
  const text = `Job ${idOf(job)} ${hasEnded(before) ? `had already ended: ${job.status}.` : state}`
  context.print({ json: { job }, text })
}

export async function retry(context: Context): Promise<void> {
  const queue = await context.services.queue.open(context.args.queue)
  const job = await queue.retry(context.positional('id'))
  const text = `Job ${idOf(job)} starts anew, as run ${job.run}. To follow it: ${commandFor('watch', job)}`
  context.print({ json: { job }, text })
  await warnIfUnattended(queue)
}
