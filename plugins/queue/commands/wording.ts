// Jobs for people. Every text in one may be anyone's, so none but the goal and the detail can begin a line.

import { columns } from '../../../lib/columns.ts'
import { dollars } from '../../../lib/dollars.ts'
import { oneLine, plainText, visibleText } from '../../../lib/terminal-text.ts'
import { localTime } from '../../../lib/time.ts'
import { counted, firstFew, shellWord, withCommas } from '../../../lib/words.ts'
import type { JobOptions, JobStatus, QueuedJob } from '../api.ts'
import { JOB_FLAGS, jobRequest } from '../request.ts'
import { STATUSES } from './flags.ts'

export type Counts = Record<JobStatus, number>

const cell = (text: string, limit = 300): string => visibleText(oneLine(text, limit))
const indented = (text: string): string => plainText(text).trim().replace(/^/gm, '  ')

export const hasEnded = ({ status }: QueuedJob): boolean => status !== 'queued' && status !== 'running'
export const idOf = ({ id }: QueuedJob): string => shellWord(cell(id))

export function commandFor(verb: string, job: QueuedJob): string {
  return `dscode queue ${verb} ${idOf(job)}${job.queue === 'default' ? '' : ` --queue ${job.queue}`}`
}

export function countsOf(jobs: QueuedJob[]): Counts {
  const counts = STATUSES.map(status => [status, jobs.filter(job => job.status === status).length])
  return Object.fromEntries(counts) as Counts
}

/** As in `3 jobs: 2 completed, 1 failed. $0.12 in all.` */
export function tallyOf(jobs: QueuedJob[]): string {
  const counts = Object.entries(countsOf(jobs)).flatMap(([status, count]) => (count ? [`${count} ${status}`] : []))
  const cost = jobs.reduce((sum, { usage }) => sum + (usage?.cost ?? 0), 0)
  const unpriced = jobs.some(({ usage }) => usage?.cost === null) ? ', where the price is known' : ''
  const spent = cost > 0 ? ` ${dollars(cost)} in all${unpriced}.` : ''
  return `${counted(jobs.length, 'job')}: ${counts.join(', ')}.${spent}`
}

export function jobTable(jobs: QueuedJob[]): string {
  const rows = jobs.map(job => [
    cell(job.id, 20),
    statusOf(job),
    localTime(job.submittedAt),
    cell(job.request?.repo.replace(/^\w+:\/\/|\.git$/g, '') ?? '-', 80),
    String(job.changedFiles?.length ?? '-'),
    cell((job.status !== 'completed' && job.detail) || job.request?.goal || '', 70),
  ])
  return columns([['ID', 'STATUS', 'SUBMITTED', 'REPOSITORY', 'FILES', 'GOAL, OR WHY IT STOPPED'], ...rows])
}

export function describeJob(job: QueuedJob): string {
  // One that a worker refused for its form is still shown, as far as it can be.
  const request = jobRequest.safeParse(job.request).data
  const time = (at: number | undefined): string | undefined => (at === undefined ? undefined : localTime(at))
  const facts = [
    ['id', job.id],
    ['status', statusOf(job) + (job.run > 1 ? ` (run ${job.run})` : '')],
    ['repository', job.request?.repo],
    ['commit', job.base ?? request?.commit],
    ['folder', request?.folder],
    ['submitted', time(job.submittedAt)],
    ['started', time(job.startedAt)],
    ['ended', time(job.endedAt)],
    ['worker', job.worker],
    ['session', job.sessionId],
    ['--push', request?.push],
    ...Object.entries(request?.options ?? {}).flatMap(([key, values]) =>
      [values].flat().map(value => [`--${JOB_FLAGS[key as keyof JobOptions]}`, String(value)]),
    ),
  ].flatMap(([name = '', value]) => (value ? [[name, cell(value)]] : []))
  const goal = job.request && `Goal:\n${indented(job.request.goal)}`
  return [columns(facts), goal, hasEnded(job) && `Result:\n${describeEnding(job)}`].filter(Boolean).join('\n\n')
}

/** How a job has ended, and what can be done with it. */
export function describeEnding(job: QueuedJob): string {
  const { status, detail, usage, changedFiles = [], pushed, artifacts } = job
  const tokens = usage && `${withCommas(usage.inputTokens)} tokens in, ${withCommas(usage.outputTokens)} out`
  const cost = usage && (usage.cost === null ? 'price unknown' : dollars(usage.cost))
  const names = changedFiles.map(path => cell(path))
  return [
    detail && `${indented(detail)}\n`,
    `Job ${idOf(job)}: ${status}.${usage ? ` ${tokens}, ${cost}.` : ''}`,
    names.length > 0 && `Changed: ${firstFew(names, 20)}`,
    pushed && `Pushed the branch ${cell(pushed.branch)}, at ${cell(pushed.commit.slice(0, 12))}.`,
    ...Object.values(artifacts).map(state => state?.missing && cell(state.missing)),
    artifacts.patch?.bytes && `To take its changes: ${commandFor('apply', job)}`,
    artifacts.log?.bytes && `To get its session: ${commandFor('pull', job)}`,
  ]
    .filter(Boolean)
    .join('\n')
}

/** One of many. */
export function endingLine(job: QueuedJob): string {
  const why = job.status === 'completed' ? '' : `: ${cell(job.detail ?? '', 100)}`
  return `${idOf(job)}  ${job.status}  ${cell(job.request?.repo ?? '-')}${why}`
}

function statusOf({ status, isCancelling }: QueuedJob): string {
  return isCancelling ? 'cancelling' : status
}
