import { eventHash } from '../../lib/hash.ts'
import type { Store } from '../store/api.ts'
import type { Verification } from './api.ts'
import { StoredLog } from './log.ts'
import { findRow, type SessionRow } from './lookup.ts'

/** Reads from one snapshot, since the session may be growing meanwhile. */
export function verify(store: Store, id: string): Verification {
  return store.database.transaction(() => walkChain(store, findRow(store, id))).deferred()
}

function walkChain(store: Store, session: SessionRow): Verification {
  let intact = { events: 0, head: session.id }
  for (const row of new StoredLog({ store, id: session.id }).rows()) {
    const seq = intact.events + 1
    if (row.seq !== seq) return { ...intact, fault: { seq, problem: 'missing' } }
    // The session's row knows where the log ends, which the chain alone cannot show.
    const fitsEnd = seq < session.position || (seq === session.position && row.hash === session.head)
    if (!fitsEnd || row.hash !== eventHash(intact.head, row)) return { ...intact, fault: { seq, problem: 'altered' } }
    intact = { events: seq, head: row.hash }
  }
  if (intact.events === session.position) return intact
  return { ...intact, fault: { seq: intact.events + 1, problem: 'missing' } }
}
