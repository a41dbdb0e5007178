import { DscodeError } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import type { SessionInfo } from './api.ts'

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
  return latest("AND EXISTS (SELECT 1 FROM events WHERE session_id = id AND type IN ('inbox', 'user'))") ?? latest('')
}
