import type { Store } from '../store/api.ts'
import type { ChildAgent } from './api.ts'

const migrations = [
  `CREATE TABLE subagents (
     parent_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
     name TEXT NOT NULL COLLATE NOCASE,
     task TEXT NOT NULL,
     session_id TEXT,
     isolated INTEGER NOT NULL,
     status TEXT NOT NULL,
     report TEXT,
     PRIMARY KEY (parent_id, name)
   ) STRICT`,
]

const SELECT = `SELECT parent_id AS parentId, name, task, session_id AS sessionId, isolated, status
  FROM subagents WHERE parent_id = ?`

export interface Child {
  parentId: string
  name: string
  /** In a line. */
  task: string
  /** Null for an external program. */
  sessionId: string | null
  /** It works in a worktree. */
  isolated: 0 | 1
  status: ChildAgent['status']
}

type Key = Pick<Child, 'parentId' | 'name'>

/** Every session's children, with the reports that their parent has yet to hear. */
export class ChildRecords {
  readonly #store: Store

  constructor(store: Store) {
    store.migrate({ owner: 'subagents', migrations })
    this.#store = store
  }

  /** Oldest first. */
  of(parentId: string): Child[] {
    return this.#store.sql<Child>(`${SELECT} ORDER BY rowid`).all(parentId)
  }

  find(parentId: string, name: string): Child | undefined {
    return this.#store.sql<Child>(`${SELECT} AND name = ?`).get(parentId, name)
  }

  /** Adds the child, or puts it back to work. */
  begin({ parentId, name, task, sessionId, isolated }: Omit<Child, 'status'>): void {
    this.#store
      .sql(`INSERT INTO subagents VALUES (?, ?, ?, ?, ?, 'working', NULL) ON CONFLICT DO UPDATE SET status = 'working'`)
      .run(parentId, name, task, sessionId, isolated)
  }

  finish({ parentId, name }: Key, { status, report }: { status: Child['status']; report: string }): void {
    this.#store
      .sql(
        `UPDATE subagents SET status = ?, report = coalesce(report || char(10, 10), '') || ? WHERE parent_id = ? AND name = ?`,
      )
      .run(status, report, parentId, name)
  }

  /** The reports that are waiting, as one text. Empty if there are none. */
  unheard(parentId: string): string {
    const query = 'SELECT report FROM subagents WHERE parent_id = ? AND report IS NOT NULL ORDER BY rowid'
    return this.#store.sql<string>(query).pluck().all(parentId).join('\n\n')
  }

  /** Call it inside the transaction that stores them in the parent's log, so that a crash keeps both or neither. */
  markHeard(parentId: string): void {
    this.#store.sql('UPDATE subagents SET report = NULL WHERE parent_id = ?').run(parentId)
  }
}
