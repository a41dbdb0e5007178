import type { Undo } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { eventHash } from '../../lib/hash.ts'
import { withChanges } from '../../lib/records.ts'
import type {
  Actor,
  EventData,
  EventType,
  LiveEvent,
  Session,
  SessionEvent,
  SessionSettings,
  Sessions,
  SettingChanges,
} from './api.ts'
import { type LogSource, StoredLog } from './log.ts'

type Listener = (event: SessionEvent | LiveEvent) => void

export interface Ownership extends LogSource {
  hooks: Sessions['hooks']
  cwd: string
  parent?: Session
  settings: SessionSettings
  position: number
  head: string
  onListenerError(error: unknown): void
}

export class OwnedSession extends StoredLog implements Session {
  readonly cwd: string
  readonly parent: Session | undefined
  settings: SessionSettings
  position: number
  closed = false

  readonly #owner: Pick<Ownership, 'hooks' | 'onListenerError'>
  readonly #listeners = new Set<Listener>()
  readonly #undelivered: (SessionEvent | LiveEvent)[] = []
  /** Types that the log is known to lack. Plugins ask for these at every step, and only `append` can change that. */
  readonly #absent = new Set<EventType>()
  #stored: SessionSettings
  #head: string

  constructor(ownership: Ownership) {
    super(ownership)
    this.cwd = ownership.cwd
    this.parent = ownership.parent
    this.settings = ownership.settings
    this.position = ownership.position
    this.#owner = ownership
    this.#stored = ownership.settings
    this.#head = ownership.head
  }

  override last<Type extends EventType>(query: { type: Type; before?: number }): SessionEvent<Type> | undefined {
    const event = this.#absent.has(query.type) ? undefined : super.last(query)
    if (!event && query.before === undefined) this.#absent.add(query.type)
    return event
  }

  append<Type extends EventType>(draft: { type: Type; actor: Actor; data: EventData[Type] }): SessionEvent<Type> {
    if (this.closed) throw new DscodeError('SESSION_CLOSED', { message: `Session ${this.id} is closed.` })
    const { type, actor } = draft
    const row = { seq: this.position + 1, time: Date.now(), actor, type, data: JSON.stringify(draft.data ?? {}) }
    const hash = eventHash(this.#head, row)
    // Parsed back, so that live readers see just what a later resume will, and the caller cannot change it.
    const event = { ...row, hash, data: JSON.parse(row.data) } as SessionEvent
    const changes = event.type === 'settings' ? event.data.changes : undefined
    const stored = changes ? withChanges(this.#stored, changes) : this.#stored
    this.#absent.delete(type)
    this.store.transaction(() => {
      this.store
        .sql('INSERT INTO events (session_id, seq, time, actor, type, hash, data) VALUES (?, ?, ?, ?, ?, ?, ?)')
        .run(this.id, row.seq, row.time, actor, type, hash, row.data)
      this.store
        .sql('UPDATE sessions SET position = ?, head = ?, updated_at = ?, settings = ? WHERE id = ?')
        .run(row.seq, hash, row.time, JSON.stringify(stored), this.id)
      this.#owner.hooks.commit.call(event, this)
    })
    this.position = row.seq
    this.#head = hash
    this.#stored = stored
    if (changes) this.override(changes)
    this.#deliver(event)
    return event as SessionEvent<Type>
  }

  notify({ text, actor }: { text: string; actor: Actor }): void {
    this.append({ type: 'notice', actor, data: { text } })
  }

  configure({ changes, actor }: { changes: SettingChanges; actor: Actor }): void {
    this.append({ type: 'settings', actor, data: { changes } })
  }

  override(changes: SettingChanges): void {
    this.settings = withChanges(this.settings, changes)
  }

  publish(event: LiveEvent): void {
    this.#deliver(event)
  }

  subscribe(listener: Listener): Undo {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  close(): void {
    if (this.closed) return
    this.closed = true
    this.publish({ type: 'closed', data: {} })
    this.store.sql('UPDATE sessions SET owner = NULL WHERE id = ?').run(this.id)
  }

  /** A listener may append in its turn. Queueing keeps the order the same for all of them. */
  #deliver(event: SessionEvent | LiveEvent): void {
    if (this.#undelivered.push(event) > 1) return
    for (const next of this.#undelivered) {
      for (const listener of [...this.#listeners]) this.#shielded(() => listener(next))
      if (next.seq !== undefined) this.#shielded(() => this.#owner.hooks.event.call(next, this))
    }
    this.#undelivered.length = 0
  }

  /** The event is committed, so a listener's fault must not look like a failure to store it. */
  #shielded(tell: () => void): void {
    try {
      tell()
    } catch (error) {
      this.#owner.onListenerError(error)
    }
  }
}
