import { DscodeError } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import type { ListedSession, SessionFilter, SessionInfo } from './api.ts'

export interface SessionRow {
  id: string
  workspace: string
  parent_id: string | null
  settings: string
  created_at: number
  updated_at: number
  position: number
  head: string
  owner: string | null
}

const HAS_MESSAGE = "EXISTS (SELECT 1 FROM events WHERE session_id = id AND type IN ('inbox', 'user'))"

export function toInfo(row: SessionRow): SessionInfo {
  return {
    id: row.id,
    workspace: row.workspace,
    parentId: row.parent_id ?? undefined,
    settings: JSON.parse(row.settings),
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    position: row.position,
  }
}

export function findRow(store: Store, idOrPrefix: string): SessionRow {
  const prefix = idOrPrefix.trim().toLowerCase()
  // "~" sorts after every character of an id.
  const matching = store.sql<SessionRow>("SELECT * FROM sessions WHERE id >= ? AND id < ? || '~' LIMIT 5")
  const [row, ...others] = prefix ? matching.all(prefix, prefix) : []
  if (!row) {
    const hint = 'Find its id with "dscode session list --all".'
    throw new DscodeError('SESSION_UNKNOWN', { message: `There is no session "${idOrPrefix}".`, hint })
  }
  if (others.length === 0) return row
  throw new DscodeError('SESSION_AMBIGUOUS', {
    message: `Several sessions start with "${idOrPrefix}": ${[row, ...others].map(({ id }) => id).join(', ')}.`,
    hint: 'Give more of the id.',
  })
}

export function latestRow(store: Store, workspace: string): SessionRow | undefined {
  const latest = (condition: string): SessionRow | undefined =>
    store
      .sql<SessionRow>(
        `SELECT * FROM sessions WHERE workspace = ? AND parent_id IS NULL ${condition} ORDER BY updated_at DESC LIMIT 1`,
      )
      .get(workspace)
  return latest(`AND ${HAS_MESSAGE}`) ?? latest('')
}

export function listSessions(store: Store, filter: SessionFilter = {}): ListedSession[] {
  const { workspace, ids, topLevel, limit = -1 } = filter
  const conditions = [
    topLevel ? 'parent_id IS NULL' : 'true',
    ...(workspace === undefined ? [] : ['workspace = :workspace']),
    ...(ids ? ['id IN (SELECT value FROM json_each(:ids))'] : []),
  ]
  const query = `SELECT id, workspace, parent_id, created_at, updated_at, position, owner, ${HAS_MESSAGE}
    FROM sessions WHERE ${conditions.join(' AND ')} ORDER BY updated_at DESC LIMIT :limit`
  return store
    .sql<[string, string, string | null, number, number, number, string | null, number]>(query)
    .raw()
    .all({ workspace, ids: JSON.stringify(ids), limit })
    .map(([id, workspace, parent, createdAt, updatedAt, position, owner, hasMessage]) => {
      const [parentId, claimedBy] = [parent ?? undefined, owner ?? undefined]
      return { id, workspace, parentId, createdAt, updatedAt, position, claimedBy, hasMessage: hasMessage === 1 }
    })
}

export function workspacesOf(store: Store): string[] {
  const byUse = 'SELECT workspace FROM sessions WHERE parent_id IS NULL GROUP BY 1 ORDER BY max(updated_at) DESC'
  return store.sql<string>(byUse).pluck().all()
}

export function familyOf(store: Store, id: string): string[] {
  const family = `WITH RECURSIVE family (id) AS (
    VALUES (?) UNION SELECT sessions.id FROM sessions JOIN family ON parent_id = family.id
  ) SELECT id FROM family`
  return store.sql<string>(family).pluck().all(id)
}
