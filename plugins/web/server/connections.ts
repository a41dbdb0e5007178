import { EventEmitter } from 'node:events'
import type { RemoteSession } from '../../hosts/api.ts'
import type { Parts } from './parts.ts'

/** A page renews it while it shows the session. Browsers run a hidden tab's timers only once a minute. */
const LEASE_MS = 90_000

interface Lease {
  session: Promise<RemoteSession>
  timer: NodeJS.Timeout
}

/**
 * The connections by which pages act on sessions. Each outlasts a reload, since a Host with no client ends its
 * background commands, and full access ends with the client that gave it.
 */
export class Connections {
  /** `opened`: a Host now runs that session. `leave`: whoever watches it must let go of its Host. */
  readonly events = new EventEmitter<{ opened: [string]; leave: [string] }>().setMaxListeners(0)
  readonly #parts: Parts
  readonly #leases = new Map<string, Lease>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  async create(cwd: string): Promise<string> {
    const opening = this.#parts.hosts.open({ cwd, approver: true })
    const { sessionId } = await opening
    this.#hold(sessionId, opening)
    return sessionId
  }

  /** Starts the session's Host, if none runs it. */
  open(idOrPrefix: string): Promise<RemoteSession> {
    const { id } = this.#parts.sessions.find(idOrPrefix)
    this.renew(id)
    return this.#leases.get(id)?.session ?? this.#hold(id, this.#parts.hosts.open({ sessionId: id, approver: true }))
  }

  renew(id: string): void {
    this.#leases.get(id)?.timer.refresh()
  }

  async release(id: string): Promise<void> {
    const lease = this.#leases.get(id)
    this.#leases.delete(id)
    clearTimeout(lease?.timer)
    await lease?.session.then(session => session.close()).catch(() => {})
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.#leases.keys()].map(id => this.release(id)))
  }

  #hold(id: string, opening: Promise<RemoteSession>): Promise<RemoteSession> {
    const lease = { session: opening, timer: setTimeout(() => this.release(id), LEASE_MS) }
    this.#leases.set(id, lease)
    opening
      .then(session => {
        this.events.emit('opened', id)
        return session.disconnected
      })
      // Whoever asked for it hears why it failed.
      .catch(() => {})
      .then(() => (this.#leases.get(id) === lease ? this.release(id) : undefined))
    return opening
  }
}
