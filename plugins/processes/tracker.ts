import { endProcessTrees, trySignal } from '../../lib/process-tree.ts'
import type { Session } from '../sessions/api.ts'
import { Watchdog } from './watchdog.ts'

const PRUNE_MS = 1000

/**
 * Ends processes with their signal, their session and the Host. Each start has an id, which its descendants inherit in
 * their environment. Only that id is kept for long, since any command may have left something behind.
 */
export class Tracker {
  /** Its name is this Host's own, so a dscode run by another keeps the outer one's mark. */
  readonly variable = `DSCODE_OWNER_${process.pid}_${process.hrtime.bigint().toString(36).toUpperCase()}`
  readonly #watchdog = new Watchdog(this.variable)
  /** The process groups that still have members, by id. */
  readonly #groups = new Map<string, number>()
  readonly #idsByOwner = new WeakMap<AbortSignal | Session, Set<string>>()
  readonly #pruning = setInterval(() => this.forgetEmptyGroups(), PRUNE_MS).unref()
  #count = 0

  /** Call this before the spawn, so that no process ever runs unwatched. */
  nextId(): string {
    this.#watchdog.start()
    return String(++this.#count)
  }

  adopt({ id, group, signal, session }: { id: string; group: number; signal?: AbortSignal; session?: Session }): void {
    this.#groups.set(id, group)
    this.#watchdog.watch([...this.#groups.values()])
    if (signal) this.#idsOf(signal, end => signal.addEventListener('abort', end, { once: true })).add(id)
    if (session) this.#idsOf(session, end => session.subscribe(event => event.type === 'closed' && end())).add(id)
  }

  /** The system may give an empty group's number to a stranger, who must never get our signals. */
  forgetEmptyGroups(): void {
    const before = this.#groups.size
    for (const [id, group] of this.#groups) if (!trySignal(-group, 0)) this.#groups.delete(id)
    if (this.#groups.size < before) this.#watchdog.watch([...this.#groups.values()])
  }

  /** Without ids, ends everything. */
  end(ids?: ReadonlySet<string>): Promise<void> {
    this.forgetEmptyGroups()
    const groups = [...this.#groups].filter(([id]) => ids?.has(id) ?? true).map(([, group]) => group)
    return endProcessTrees({ groups, variable: this.variable, values: ids })
  }

  async endOwnedBy(session: Session): Promise<void> {
    const ids = this.#idsByOwner.get(session)
    if (ids) await this.end(new Set(ids))
  }

  async close(): Promise<void> {
    clearInterval(this.#pruning)
    await this.end()
    await this.#watchdog.dismiss()
  }

  /** One listener for each owner, however many processes it starts. */
  #idsOf(owner: AbortSignal | Session, listen: (end: () => void) => void): Set<string> {
    const known = this.#idsByOwner.get(owner)
    if (known) return known
    const ids = new Set<string>()
    this.#idsByOwner.set(owner, ids)
    listen(() => void this.end(ids))
    return ids
  }
}
