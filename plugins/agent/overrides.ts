import type { Session, SessionSettings, Sessions } from '../sessions/api.ts'

type Key = keyof SessionSettings

/**
 * A run-only setting belongs to the client that brought it. Once that client has left, it lasts for the work that was
 * left running, and ends when the session is idle or another client takes over.
 */
export class Overrides {
  readonly #session: Session
  readonly #sessions: Sessions
  readonly #holders = new Map<Key, object>()
  readonly #departed = new WeakSet<object>()

  constructor(session: Session, sessions: Sessions) {
    this.#session = session
    this.#sessions = sessions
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
    for (const [key, holder] of this.#holders) {
      if (!this.#departed.has(holder) || this.#session.closed) continue
      this.#holders.delete(key)
      this.#session.override({ [key]: this.#sessions.find(this.#session.id).settings[key] ?? null })
    }
  }
}
