import * as z from 'zod'
import { defineTool } from '../../kit/define-tool.ts'
import { messageOf } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { unlessAborted, within } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool } from '../tools/api.ts'
import type { Outcome, RunningBash } from './bash.ts'
import { describeOutcome } from './outcome.ts'
import { jobSynonyms } from './synonyms.ts'

const MAX_RUNNING = 32
const MAX_KEPT = 64
const MAX_UNREAD = 256 * 1024
const MAX_WAIT_SECONDS = 1800

/** The latest of what a job has printed since it was last read. */
class UnreadOutput {
  #text = ''
  #dropped = 0

  add(text: string): void {
    this.#text += text
    // Trimming only at twice the limit keeps the copying linear.
    if (this.#text.length > 2 * MAX_UNREAD) this.#trim()
  }

  take(): string {
    this.#trim()
    const text = (this.#dropped > 0 ? `[${this.#dropped} earlier characters were dropped.]\n` : '') + this.#text
    this.#text = ''
    this.#dropped = 0
    return text
  }

  #trim(): void {
    const kept = this.#text.slice(-MAX_UNREAD).replace(/^[\udc00-\udfff]/, '')
    this.#dropped += this.#text.length - kept.length
    this.#text = kept
  }
}

interface Job {
  id: number
  label: string
  bash: RunningBash
  unread: UnreadOutput
  outcome?: Outcome
}

/** One session's background commands. */
export class Jobs {
  readonly #jobs = new Map<number, Job>()
  #count = 0

  async start(command: string, launch: (onOutput: (text: string) => void) => Promise<RunningBash>): Promise<number> {
    const finished = this.list().filter(job => job.outcome)
    if (this.#jobs.size - finished.length >= MAX_RUNNING) {
      throw new Error(`${MAX_RUNNING} jobs are already running. Stop one with the job tool first.`)
    }
    if (this.#jobs.size >= MAX_KEPT && finished[0]) this.#jobs.delete(finished[0].id)
    const unread = new UnreadOutput()
    const bash = await launch(text => unread.add(text))
    const job: Job = { id: ++this.#count, label: oneLine(command, 100), bash, unread }
    this.#jobs.set(job.id, job)
    const failed = (error: unknown): Outcome => {
      unread.add(messageOf(error))
      return { code: 1, signal: null }
    }
    void bash.finished.catch(failed).then(outcome => {
      job.outcome = outcome
    })
    return job.id
  }

  list(): Job[] {
    return [...this.#jobs.values()]
  }

  get(id: number | undefined): Job {
    const job = id === undefined ? undefined : this.#jobs.get(id)
    if (job) return job
    throw new Error(`${id === undefined ? 'Give the id of a job.' : `There is no job ${id}.`}\n${this.describe()}`)
  }

  describe(): string {
    const lines = this.list().map(job => `${job.id} (${statusOf(job)}): ${job.label}`)
    return lines.join('\n') || 'This session has no jobs.'
  }
}

function statusOf({ outcome }: Job): string {
  return outcome ? describeOutcome(outcome) : 'running'
}

const parameters = z.object({
  action: z.enum(['list', 'read', 'stop']),
  id: z.number().optional(),
  wait: z.number().optional().describe('Seconds that read waits for the job to end'),
})

export function jobTool(jobsOf: (session: Session) => Jobs): Tool<z.infer<typeof parameters>> {
  return defineTool({
    name: 'job',
    description: 'List background bash jobs, read the new output of one, or stop it.',
    parameters,
    synonyms: jobSynonyms,
    refusesUnknown: true,
    describe: ({ action, id }) => ({ effect: 'session', summary: `${action} ${id ?? ''}`.trim() }),
    async run({ action, id, wait = 0 }, { session, signal }) {
      if (action === 'list') return jobsOf(session).describe()
      const job = jobsOf(session).get(id)
      if (action === 'stop') await job.bash.kill()
      const seconds = action === 'stop' ? MAX_WAIT_SECONDS : Math.min(wait, MAX_WAIT_SECONDS)
      if (seconds > 0) await within(seconds * 1000, unlessAborted(signal, job.bash.finished))
      const output = job.unread.take() || '(no new output)'
      return {
        output: `${output.replace(/\n$/, '')}\n[job ${job.id}: ${statusOf(job)}]`,
        details: { summary: statusOf(job) },
      }
    },
  })
}
