import { EventEmitter } from 'node:events'
import { ATTENDED } from '../../../client/prompts.ts'
import { hasJobs } from '../../../kit/jobs.ts'
import { within } from '../../../lib/time.ts'
import type { RemoteSession } from '../../hosts/api.ts'
import type { Dependencies } from './dependencies.ts'

/** How long background commands outlive the service: time for a restart, and for signing in again. */
const LINGER_MS = 600_000
/** Messages that outlived their Host run only once the user says so. */
const OPENING = { ...ATTENDED, leaveInbox: true }
/** What is left of a lease once the last tab has gone, since that may be a reload. */
const RELOAD_MS = 5000
const ANSWER_MS = 1000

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
  /** A page renews a lease while it shows the session. Browsers run a hidden tab's timers only once a minute. */
  readonly leaseMs: number
  readonly #deps: Dependencies
  readonly #leases = new Map<string, Lease>()
  /** The session that each tab last said it shows. */
  readonly #tabs = new Map<string, { id: string; until: number }>()

  constructor(deps: Dependencies, leaseMs: number) {
    this.leaseMs = leaseMs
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
    this.#releaseIn(this.leaseMs, id)
    return this.#leases.get(id)?.session ?? this.#hold(id, this.#deps.hosts.open({ sessionId: id, ...OPENING }))
  }

  /** Takes over a Host that may be staying only for its background commands, as after a restart of the service. */
  async adopt(id: string): Promise<void> {
    const { history, sessions } = this.#deps
    if (!this.#leases.has(id) && hasJobs(sessions.log(id)) && (await history.get(id)).state === 'open')
      await this.open(id)
  }

  keep({ id, tab }: { id: string; tab: string }): void {
    this.#tabs.set(tab, { id, until: Date.now() + this.leaseMs })
    this.#releaseIn(this.leaseMs, id)
  }

  /** A Host that no tab needs any more must not keep its session from `exec --resume` and other commands. */
  closeTab(closed: string): void {
    for (const [tab, { until }] of this.#tabs) if (tab === closed || until < Date.now()) this.#tabs.delete(tab)
    const shown = new Set([...this.#tabs.values()].map(({ id }) => id))
    for (const id of this.#leases.keys()) if (!shown.has(id)) this.#releaseIn(RELOAD_MS, id)
  }

  async release(id: string, { mayReturn = false } = {}): Promise<void> {
    const lease = this.#leases.get(id)
    this.#leases.delete(id)
    clearTimeout(lease?.timer)
    const session = await lease?.session.catch(() => undefined)
    if (session && !mayReturn) await linger(session, 0)
    await session?.close()
  }

  async releaseAll({ mayReturn = false } = {}): Promise<void> {
    await Promise.all([...this.#leases.keys()].map(id => this.release(id, { mayReturn })))
  }

  #releaseIn(ms: number, id: string): void {
    const lease = this.#leases.get(id)
    clearTimeout(lease?.timer)
    if (lease) lease.timer = setTimeout(() => this.release(id), ms)
  }

  #hold(id: string, opening: Promise<RemoteSession>): Promise<RemoteSession> {
    const lease = { session: opening }
    this.#leases.set(id, lease)
    this.#releaseIn(this.leaseMs, id)
    opening
      .then(session => {
        this.events.emit('opened', id)
        void linger(session, LINGER_MS)
        return session.disconnected
      })
      // Whoever asked for it hears why it failed.
      .catch(() => {})
      .then(() => (this.#leases.get(id) === lease ? this.release(id) : undefined))
    return opening
  }
}

/** A Host that has gone, hangs or is of an earlier release just does not. */
async function linger(session: RemoteSession, ms: number): Promise<void> {
  await within(
    ANSWER_MS,
    session.linger({ ms }).catch(() => {}),
  )
}
