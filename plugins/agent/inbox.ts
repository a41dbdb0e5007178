import type { Actor, Session, SessionEvent, Sessions } from '../sessions/api.ts'
import type { Store } from '../store/api.ts'
import type { InboxMessage } from './api.ts'

const migrations = [
  `CREATE TABLE inbox (
     session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
     key TEXT NOT NULL,
     seq INTEGER NOT NULL,
     waiting INTEGER NOT NULL,
     PRIMARY KEY (session_id, key)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX inbox_waiting ON inbox (session_id, seq) WHERE waiting`,
]

/** The messages are events. The table only indexes them, so that no question about the inbox reads a whole log. */
export class Inbox {
  readonly #store: Store

  constructor(store: Store, sessions: Sessions) {
    this.#store = store
    store.migrate({ owner: 'agent', migrations })
    sessions.hooks.commit.tap('inbox', (event, session) => {
      if (event.type === 'inbox') {
        store.sql('INSERT INTO inbox VALUES (?, ?, ?, 1)').run(session.id, event.data.key, event.seq)
      } else if (event.type === 'user' || event.type === 'inbox.withdrawn') {
        store.sql('UPDATE inbox SET waiting = 0 WHERE session_id = ? AND key = ?').run(session.id, event.data.key)
      }
    })
  }

  /** Does nothing if the key has been seen before. */
  put(session: Session, message: InboxMessage, actor: Actor): void {
    const seen = this.#store.sql('SELECT 1 FROM inbox WHERE session_id = ? AND key = ?').get(session.id, message.key)
    if (!seen) session.append({ type: 'inbox', actor, data: message })
  }

  waiting(session: Session): SessionEvent<'inbox'>[] {
    return this.#store
      .sql<{ seq: number }>('SELECT seq FROM inbox WHERE session_id = ? AND waiting ORDER BY seq')
      .all(session.id)
      .flatMap(({ seq }) => [...session.events({ after: seq - 1, before: seq + 1, types: ['inbox'] })])
  }

  withdraw(session: Session, events: SessionEvent<'inbox'>[], actor: Actor): InboxMessage[] {
    for (const { data } of events) session.append({ type: 'inbox.withdrawn', actor, data: { key: data.key } })
    return events.map(({ data }) => data)
  }
}
