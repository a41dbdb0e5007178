import type { Session } from '../sessions/api.ts'
import { Jobs } from './jobs.ts'
import type { ShellState } from './state.ts'

/** Each open session's shell state and jobs. */
export class Shells {
  readonly #states = new WeakMap<Session, ShellState>()
  readonly #jobs = new WeakMap<Session, Jobs>()

  stateOf(session: Session): ShellState {
    return this.#states.get(session) ?? { cwd: session.cwd, changes: new Map() }
  }

  keep(session: Session, state: ShellState): void {
    const isFresh = ({ cwd, changes }: ShellState): boolean => cwd === session.cwd && changes.size === 0
    const wasFresh = isFresh(this.stateOf(session))
    this.#states.set(session, state)
    if (isFresh(state) !== wasFresh && !session.closed) {
      session.append({ type: 'shell.state', actor: 'plugin:shell', data: { fresh: !wasFresh } })
    }
  }

  restart(session: Session): void {
    this.#states.delete(session)
  }

  jobsOf(session: Session): Jobs {
    const jobs = this.#jobs.get(session) ?? new Jobs()
    this.#jobs.set(session, jobs)
    return jobs
  }
}
