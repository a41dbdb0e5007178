import { OUTPUT_TAIL } from '../../client/updates.ts'
import { endOf } from '../../lib/cut.ts'
import type { Session } from '../sessions/api.ts'
import type { RunningCommand } from './api.ts'

/** A session's slash commands that are running. Every client sees the typed ones, and any client can stop them all. */
export class RunningCommands {
  readonly #session: Session
  readonly #controllers = new Set<AbortController>()
  readonly #shown = new Set<RunningCommand>()

  constructor(session: Session) {
    this.#session = session
    session.subscribe(({ type, data }) => {
      if (type !== 'run.output') return
      for (const command of this.#shown) command.output = endOf(command.output + data.text, OUTPUT_TAIL)
    })
  }

  get shown(): RunningCommand[] {
    return [...this.#shown].map(command => ({ ...command }))
  }

  /** Clients see it as `line`, if that is given. */
  async run<T>(line: string | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController()
    const command = line === undefined ? undefined : { line, since: Date.now(), output: '' }
    this.#controllers.add(controller)
    if (command && this.#shown.add(command)) this.#announce()
    try {
      return await work(controller.signal)
    } finally {
      this.#controllers.delete(controller)
      if (command && this.#shown.delete(command)) this.#announce()
    }
  }

  stop(): void {
    for (const controller of this.#controllers) controller.abort()
  }

  #announce(): void {
    if (!this.#session.closed) this.#session.publish({ type: 'commands', data: { running: this.shown } })
  }
}
