import type {} from '../presets/api.ts'
import type { Session } from '../sessions/api.ts'
import { ACTOR, Jobs, nameOf } from './jobs.ts'
import type { ShellState } from './state.ts'

export function isLasting({ settings }: Session): boolean {
  return settings.persona?.hasLastingShell === true
}

/** Each open session's shell state and jobs. */
export class Shells {
  readonly #states = new WeakMap<Session, ShellState>()
  readonly #jobs = new WeakMap<Session, Jobs>()
  readonly #tell: (session: Session, text: string) => void

  /** `tell` gives the model a message. */
  constructor(tell: (session: Session, text: string) => void) {
    this.#tell = tell
  }

  stateOf(session: Session): ShellState {
    return this.#states.get(session) ?? { cwd: session.cwd, changes: new Map() }
  }

  keep(session: Session, state: ShellState): void {
    const isFresh = ({ cwd, changes, definitions }: ShellState): boolean =>
      cwd === session.cwd && changes.size === 0 && !definitions
    const wasFresh = isFresh(this.stateOf(session))
    this.#states.set(session, state)
    if (isFresh(state) !== wasFresh && !session.closed) {
      session.append({ type: 'shell.state', actor: ACTOR, data: { fresh: !wasFresh } })
    }
  }

  restart(session: Session): void {
    this.#states.delete(session)
  }

  jobsOf(session: Session): Jobs {
    const jobs = this.#jobs.get(session) ?? new Jobs(session, text => this.#tell(session, text))
    this.#jobs.set(session, jobs)
    return jobs
  }

  /** Jobs end with the Host that ran them. */
  reportLostJobs(session: Session): void {
    const logged = session.last({ type: 'shell.jobs' })?.data
    if (!logged?.running.length) return
    const lost = logged.running.map(job => `[${nameOf(job)} ended when the session was last closed.]`)
    this.#tell(session, lost.join('\n'))
    session.append({ type: 'shell.jobs', actor: ACTOR, data: { ...logged, running: [] } })
  }

  close(session: Session): void {
    this.#jobs.get(session)?.close()
  }
}
