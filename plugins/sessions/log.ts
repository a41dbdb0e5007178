import type { Store } from '../store/api.ts'
import type { EventQuery, EventType, SessionEvent, SessionLog } from './api.ts'

export interface EventRow {
  seq: number
  time: number
  actor: string
  type: string
  hash: string
  /** JSON. */
  data: string
}

const PAGE = 100
const SELECT = 'SELECT seq, time, actor, type, hash, data FROM events WHERE session_id = ?'
const END = Number.MAX_SAFE_INTEGER

export interface LogSource {
  store: Store
  id: string
  /** Hears of each event that had to be skipped. */
  onDamage?(event: { id: string; seq: number }): void
}

export class StoredLog implements SessionLog {
  readonly id: string
  protected readonly store: Store
  readonly #onDamage: LogSource['onDamage']

  constructor({ store, id, onDamage }: LogSource) {
    this.#onDamage = onDamage
    this.store = store
    this.id = id
  }

  *events<Type extends EventType>(query: EventQuery<Type> = {}): Iterable<SessionEvent<Type>> {
    for (const row of this.rows(query)) yield* this.#parse<Type>(row)
  }

  /** Pages, since an open cursor would forbid writes for as long as the caller takes. */
  *rows({ after = 0, before = END, types = [] }: EventQuery<EventType> = {}): Iterable<EventRow> {
    const ofType = types.length > 0 ? `AND type IN (${types.map(() => '?')})` : ''
    const page = this.store.sql<EventRow>(`${SELECT} AND seq > ? AND seq < ? ${ofType} ORDER BY seq LIMIT ${PAGE}`)
    for (let from: number | undefined = after; from !== undefined; ) {
      const rows = page.all(this.id, from, before, ...types)
      from = rows[PAGE - 1]?.seq
      yield* rows
    }
  }

  last<Type extends EventType>({
    type,
    before = END,
  }: {
    type: Type
    before?: number
  }): SessionEvent<Type> | undefined {
    const latest = this.store.sql<EventRow>(`${SELECT} AND type = ? AND seq < ? ORDER BY seq DESC LIMIT 1`)
    const row = latest.get(this.id, type, before)
    return row && (this.#parse<Type>(row)[0] ?? this.last({ type, before: row.seq }))
  }

  tail({ before = END, limit, except = [] }: Parameters<SessionLog['tail']>[0]): SessionEvent[] {
    const newest = `${SELECT} AND seq < ? AND type NOT IN (${except.map(() => '?')}) ORDER BY seq DESC LIMIT ?`
    const rows = this.store.sql<EventRow>(newest).all(this.id, before, ...except, limit)
    return rows.reverse().flatMap(row => this.#parse(row))
  }

  /** Nothing for a damaged event, which must not hide the whole ones around it. */
  #parse<Type extends EventType>(row: EventRow): SessionEvent<Type>[] {
    try {
      return [{ ...row, data: JSON.parse(row.data) } as SessionEvent<Type>]
    } catch {
      this.#onDamage?.({ id: this.id, seq: row.seq })
      return []
    }
  }
}
