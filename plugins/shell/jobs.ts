import { oneLine } from '../../lib/terminal-text.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Outcome } from './bash.ts'
import type { JobRequest, RunningJob } from './job.ts'
import { describeOutcome } from './outcome.ts'

export const ACTOR: Actor = 'plugin:shell'

const MAX_RUNNING = 32
const MAX_KEPT = 64

export interface Job extends RunningJob {
  id: number
  label: string
  /** Where it started, and whether in a sandbox. */
  cwd: string
  sandboxed: boolean
  outcome?: Outcome
  /** How many calls wait for it, and will themselves tell the model if it ends. */
  watchers: number
  /** What has been typed into it since the last Enter. */
  typed: string
  isStoppedByUser?: boolean
}

/** One session's background commands. */
export class Jobs {
  readonly #session: Session
  readonly #tell: (text: string) => void
  readonly #jobs = new Map<number, Job>()
  #lastId: number
  #isClosing = false
  /** For each command that the model waits for, what sends it to the background. */
  readonly inForeground = new Set<() => void>()

  constructor(session: Session, tell: (text: string) => void) {
    this.#session = session
    this.#tell = tell
    this.#lastId = session.last({ type: 'shell.jobs' })?.data.lastId ?? 0
  }

  get all(): Job[] {
    return [...this.#jobs.values()]
  }

  get isFull(): boolean {
    return this.running.length >= MAX_RUNNING
  }

  get running(): Job[] {
    return this.all.filter(job => !job.outcome)
  }

  async start(
    { command, state, signal, sandboxed }: JobRequest & { sandboxed: boolean },
    launch: () => Promise<RunningJob>,
  ): Promise<Job> {
    if (this.isFull) {
      throw new Error(`${MAX_RUNNING} jobs are already running. Stop one with the job tool first.`)
    }
    const oldest = this.all.find(job => job.outcome)
    if (this.#jobs.size >= MAX_KEPT && oldest) this.#jobs.delete(oldest.id)
    const about = { label: oneLine(command, 100), cwd: state.cwd, sandboxed, watchers: 0, typed: '' }
    const job: Job = { ...(await launch()), ...about, id: ++this.#lastId }
    this.#jobs.set(job.id, job)
    this.#record()
    void job.finished.then(outcome => {
      job.outcome = outcome
      const cause = job.isStoppedByUser ? 'the user stopped it' : signal.aborted && 'it was stopped with its turn'
      this.#announceEnd(job, cause || describeOutcome(outcome))
    })
    return job
  }

  get(id: number | undefined): Job {
    const job = id === undefined ? undefined : this.#jobs.get(id)
    if (job) return job
    throw new Error(`${id === undefined ? 'Give the id of a job.' : `There is no job ${id}.`}\n${this.describe()}`)
  }

  describe(): string {
    const lines = this.all.map(job => `${job.id} (${statusOf(job)}): ${job.label}`)
    return lines.join('\n') || 'This session has no jobs.'
  }

  /** They stay in the log as running, so that the model hears of it when the session goes on, as after a crash. */
  close(): void {
    this.#isClosing = true
    for (const job of this.running) {
      this.#session.notify({ text: `${nameOf(job)} was still running, and ends with the session.`, actor: ACTOR })
    }
  }

  #announceEnd(job: Job, how: string): void {
    if (this.#isClosing || this.#session.closed) return
    this.#record()
    if (job.watchers > 0) return
    const text = `${nameOf(job)} has ended: ${how}.`
    this.#session.notify({ text, actor: ACTOR })
    this.#tell(`[${text} The job tool reads its output.]`)
  }

  #record(): void {
    if (this.#session.closed) return
    const running = this.running.map(({ id, label }) => ({ id, label }))
    this.#session.append({ type: 'shell.jobs', actor: ACTOR, data: { running, lastId: this.#lastId } })
  }
}

export async function stopped(job: Job): Promise<void> {
  await job.kill()
  await job.finished
}

export function nameOf({ id, label }: Pick<Job, 'id' | 'label'>): string {
  return `Job ${id} (${label})`
}

export function statusOf({ outcome, isStoppedByUser }: Job): string {
  if (outcome && isStoppedByUser) return 'stopped by the user'
  return outcome ? describeOutcome(outcome) : 'running'
}
