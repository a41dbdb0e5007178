import { addUsage, NO_USAGE } from '../../kit/usage.ts'
import { codeOf } from '../../lib/errors.ts'
import { localTime } from '../../lib/time.ts'
import type { Usage } from '../models/api.ts'
import type { Sessions } from '../sessions/api.ts'
import type { Store } from '../store/api.ts'

const migrations = [
  `CREATE TABLE spent_by_session (
     session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
     usage TEXT NOT NULL,
     known_cost REAL NOT NULL
   ) STRICT;
   CREATE TABLE spent_by_day (day TEXT PRIMARY KEY, cost REAL NOT NULL) STRICT`,
]

export interface Spent {
  usage: Usage
  /** The cost of the requests that had a price. Unlike `usage.cost`, it is never unknown. */
  knownCost: number
}

/** Running totals, which every process of one home shares. Reading one never walks a log. */
export class Ledger {
  readonly #store: Store
  readonly #sessions: Sessions
  readonly #parents = new Map<string, string | undefined>()

  constructor(store: Store, sessions: Sessions) {
    store.migrate({ owner: 'limits', migrations })
    this.#store = store
    this.#sessions = sessions
  }

  /** Charges the day, the session and each of its ancestors. Call it inside the event's transaction. */
  charge(sessionId: string, usage: Usage, time: number): void {
    const cost = usage.cost ?? 0
    this.chargeDay(usage, time)
    for (const id of this.lineage(sessionId)) {
      const before = this.of(id)
      this.#store
        .sql('INSERT OR REPLACE INTO spent_by_session VALUES (?, ?, ?)')
        .run(id, JSON.stringify(addUsage(before.usage, usage)), before.knownCost + cost)
    }
  }

  chargeDay({ cost }: Usage, time: number): void {
    this.#store
      .sql('INSERT INTO spent_by_day VALUES (?, ?) ON CONFLICT DO UPDATE SET cost = cost + excluded.cost')
      .run(dayOf(time), cost ?? 0)
  }

  /** The session's id, then its parent's, and so on. */
  lineage(sessionId: string): string[] {
    const parentId = this.#parentOf(sessionId)
    return [sessionId, ...(parentId ? this.#lineageIfStored(parentId) : [])]
  }

  of(sessionId: string): Spent {
    const row = this.#store
      .sql<{ usage: string; known_cost: number }>('SELECT usage, known_cost FROM spent_by_session WHERE session_id = ?')
      .get(sessionId)
    return { usage: row ? JSON.parse(row.usage) : NO_USAGE, knownCost: row?.known_cost ?? 0 }
  }

  today(): number {
    return this.#store.sql<number>('SELECT cost FROM spent_by_day WHERE day = ?').pluck().get(dayOf(Date.now())) ?? 0
  }

  /** A session's parent never changes, and every request asks for it. */
  #parentOf(sessionId: string): string | undefined {
    if (!this.#parents.has(sessionId)) this.#parents.set(sessionId, this.#sessions.find(sessionId).parentId)
    return this.#parents.get(sessionId)
  }

  #lineageIfStored(sessionId: string): string[] {
    try {
      return this.lineage(sessionId)
    } catch (error) {
      if (codeOf(error) === 'SESSION_UNKNOWN') return []
      throw error
    }
  }
}

/** By the local clock. */
function dayOf(time: number): string {
  return localTime(time).slice(0, 10)
}
