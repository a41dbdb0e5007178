import { constants } from 'node:os'
import { oneLine, plainText } from '../../../lib/terminal-text.ts'
import { unlessAborted } from '../../../lib/time.ts'
import type { JobQueue, JobResult, QueuedJob } from '../api.ts'
import { type Context, namedJob, warnIfUnattended } from './context.ts'
import { commandFor, describeEnding, endingLine, tallyOf } from './wording.ts'

/** Those of `loop`. */
const EXIT_CODES: Record<JobResult['status'] | NonNullable<JobResult['limit']>, number> = {
  completed: 0,
  failed: 1,
  interrupted: 1,
  'max-tokens': 2,
  blocked: 3,
  timeout: 124,
  cancelled: 130,
}

interface Waited {
  /** As they were last seen. */
  jobs: QueuedJob[]
  text: string
  exitCode: number
}

export async function watch(context: Context): Promise<number> {
  const { queue, job } = await namedJob(context)
  if (job.status === 'queued') await warnIfUnattended(queue)
  const { jobs, text, exitCode } = await waitFor(context, queue, [job])
  context.print({ json: { job: jobs[0] }, text })
  return exitCode
}

/** Tells on stderr what one job does, or how each of several ends. A signal stops only the waiting. */
export async function waitFor({ host }: Pick<Context, 'host'>, queue: JobQueue, given: QueuedJob[]): Promise<Waited> {
  const stopped = new AbortController()
  host.hooks.signal.tap('queue', name => {
    stopped.abort(name)
    return true
  })
  const { signal } = stopped
  const tell = (line: string): void => void process.stderr.write(`${plainText(oneLine(line, 1000))}\n`)
  const jobs = [...given]
  const only = (): QueuedJob | undefined => (jobs.length === 1 ? jobs[0] : undefined)
  try {
    for (const [index, job] of given.entries()) {
      const following = queue.follow(job.id, { signal, onLine: only() && tell })
      const ended = { ...job, isCancelling: undefined, ...(await unlessAborted(signal, following)) }
      jobs[index] = ended
      if (!only()) tell(`[${index + 1}/${jobs.length}] ${endingLine(ended)}`)
    }
  } catch (error) {
    if (!signal.aborted) throw error
    const [job] = jobs
    const rest = only() && job ? `The job goes on. To stop it: ${commandFor('cancel', job)}` : 'The jobs go on.'
    host.warn(`Stopped waiting. ${rest}`)
    return { jobs, text: '', exitCode: 128 + constants.signals[signal.reason as NodeJS.Signals] }
  }
  const job = only()
  const exitCode = jobs.map(exitCodeOf).find(code => code !== 0) ?? 0
  return { jobs, text: job ? describeEnding(job) : tallyOf(jobs), exitCode }
}

function exitCodeOf({ status, limit }: QueuedJob): number {
  return EXIT_CODES[(status === 'failed' && limit) || (status as JobResult['status'])]
}
