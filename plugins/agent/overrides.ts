import type { Session, SessionSettings, Sessions } from '../sessions/api.ts'
import type { Agent } from './api.ts'

type Key = keyof SessionSettings

interface Dependencies {
  agent: Agent
  sessions: Sessions
}

/**
 * A run-only setting belongs to the client that brought it. Once that client has left, it lasts for the work that was
 * left running, and ends when the session is idle or another client takes over.
 */
export class Overrides {
  readonly #session: Session
  readonly #deps: Dependencies
  readonly #holders = new Map<Key, object>()
  readonly #departed = new WeakSet<object>()

  constructor(session: Session, deps: Dependencies) {
    this.#session = session
    this.#deps = deps
    session.subscribe(({ type, data }) => type === 'status' && !data.working && this.dropAbandoned())
  }

  /** Gives a client the overrides that were not there `before`. */
  attribute(client: object, before: Readonly<SessionSettings>): void {
    const { settings } = this.#session
    for (const key of Object.keys({ ...before, ...settings }) as Key[]) {
      if (settings[key] !== before[key]) this.#holders.set(key, client)
    }
  }

  leave(client: object): void {
    this.#departed.add(client)
  }

  dropAbandoned(): void {
    const keys = [...this.#holders].flatMap(([key, holder]) => (this.#departed.has(holder) ? key : []))
    if (keys.length === 0 || this.#session.closed) return
    for (const key of keys) this.#holders.delete(key)
    const stored = this.#deps.sessions.find(this.#session.id).settings
    this.#session.override(Object.fromEntries(keys.map(key => [key, stored[key] ?? null])))
    this.#deps.agent.hooks.handover.call(this.#session, keys)
  }
}
