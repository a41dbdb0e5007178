import { EventEmitter } from 'node:events'
import { ATTENDED } from '../../../client/prompts.ts'
import type { RemoteSession } from '../../hosts/api.ts'
import type { Dependencies } from './dependencies.ts'

/** A page renews it while it shows the session. Browsers run a hidden tab's timers only once a minute. */
const LEASE_MS = 90_000
/** What is left of it once the last tab has gone, since that may be a reload. */
const RELOAD_MS = 5000

interface Lease {
  session: Promise<RemoteSession>
  timer?: NodeJS.Timeout
}

/**
 * The connections by which pages act on sessions. Each outlasts a reload, since a Host with no client ends its
 * background commands, and full access ends with the client that gave it.
 */
export class HostClients {
  /** `opened`: a Host now runs that session. `leave`: whoever watches it must let go of its Host. */
  readonly events = new EventEmitter<{ opened: [string]; leave: [string] }>().setMaxListeners(0)
  readonly #deps: Dependencies
  readonly #leases = new Map<string, Lease>()
  /** The session that each tab last said it shows. */
  readonly #tabs = new Map<string, { id: string; until: number }>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async create(cwd: string): Promise<string> {
    // A browser may hold a draft for it long after its Host has gone.
    const opening = this.#deps.hosts.open({ cwd, keepUnused: true, ...ATTENDED })
    const { sessionId } = await opening
    this.#hold(sessionId, opening)
    return sessionId
  }

  /** Starts the session's Host, if none runs it. */
  open(idOrPrefix: string): Promise<RemoteSession> {
    const { id } = this.#deps.sessions.find(idOrPrefix)
    this.#releaseIn(LEASE_MS, id)
    return this.#leases.get(id)?.session ?? this.#hold(id, this.#deps.hosts.open({ sessionId: id, ...ATTENDED }))
  }

  keep({ id, tab }: { id: string; tab: string }): void {
    this.#tabs.set(tab, { id, until: Date.now() + LEASE_MS })
    this.#releaseIn(LEASE_MS, id)
  }

  /** A Host that no tab needs any more must not keep its session from `exec --resume` and other commands. */
  closeTab(closed: string): void {
    for (const [tab, { until }] of this.#tabs) if (tab === closed || until < Date.now()) this.#tabs.delete(tab)
    const shown = new Set([...this.#tabs.values()].map(({ id }) => id))
    for (const id of this.#leases.keys()) if (!shown.has(id)) this.#releaseIn(RELOAD_MS, id)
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

  #releaseIn(ms: number, id: string): void {
    const lease = this.#leases.get(id)
    clearTimeout(lease?.timer)
    if (lease) lease.timer = setTimeout(() => this.release(id), ms)
  }

  #hold(id: string, opening: Promise<RemoteSession>): Promise<RemoteSession> {
    const lease = { session: opening }
    this.#leases.set(id, lease)
    this.#releaseIn(LEASE_MS, id)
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
