import type { ListOptions, SessionSummary } from './api.ts'
import { SUMMARIES, type SummaryRow, summarise } from './summary.ts'
import type { Parts } from './tables.ts'

/** Opening a front end and leaving it makes a session with nothing in it. */
const HAS_CONTENT = `(title != '' OR owner IS NOT NULL
  OR EXISTS (SELECT 1 FROM events WHERE events.session_id = id AND type IN ('inbox', 'user')))`

export async function list(parts: Parts, options: ListOptions): Promise<SessionSummary[]> {
  const { workspace, search, archived = false, limit = -1, offset = 0 } = options
  const found = search?.trim() ? await (await import('./search.ts')).search(parts, search) : undefined
  const conditions = [
    'parent_id IS NULL AND coalesce(archived, 0) = :archived',
    HAS_CONTENT,
    ...(workspace === undefined ? [] : ['workspace = :workspace']),
    ...(found ? ['id IN (SELECT value FROM json_each(:found))'] : []),
  ]
  return parts.store
    .sql<SummaryRow>(
      `${SUMMARIES} WHERE ${conditions.join(' AND ')} ORDER BY updated_at DESC LIMIT :limit OFFSET :offset`,
    )
    .all({ archived: Number(archived), workspace, found: JSON.stringify(found), limit, offset })
    .map(row => summarise(parts, row))
}

export function workspaces({ store }: Parts): string[] {
  const byUse = 'SELECT workspace FROM sessions WHERE parent_id IS NULL GROUP BY 1 ORDER BY max(updated_at) DESC'
  return store.sql<string>(byUse).pluck().all()
}
