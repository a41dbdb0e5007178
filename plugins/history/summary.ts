import { addUsage, NO_USAGE } from '../../kit/usage.ts'
import type { Usage } from '../models/api.ts'
import type { SessionSummary } from './api.ts'
import { familyOf, type Parts } from './tables.ts'

export interface SummaryRow extends Pick<SessionSummary, 'id' | 'workspace' | 'createdAt' | 'updatedAt'> {
  title: string | null
  parentId: string | null
  archived: number | null
  owner: string | null
}

export const SUMMARIES = `SELECT id, title, workspace, parent_id AS parentId, created_at AS createdAt,
  updated_at AS updatedAt, archived, owner FROM sessions LEFT JOIN history ON session_id = id`

export function summaryOf(parts: Parts, idOrPrefix: string): SessionSummary {
  const { id } = parts.sessions.find(idOrPrefix)
  return summarise(parts, parts.store.sql(`${SUMMARIES} WHERE id = ?`).get(id) as SummaryRow)
}

export function summarise(parts: Parts, { owner, ...row }: SummaryRow): SessionSummary {
  return {
    ...row,
    title: row.title ?? '',
    parentId: row.parentId ?? undefined,
    archived: Boolean(row.archived),
    state: owner && parts.store.isHostAlive(owner) ? activityOf(parts, row.id) : 'closed',
  }
}

/** Reads only the index of the events, so their size does not matter. */
function activityOf({ store }: Parts, id: string): SessionSummary['state'] {
  const lastEnd = store.sql<number | null>("SELECT max(seq) FROM events WHERE session_id = ? AND type = 'turn.end'")
  const count = store.sql<number>('SELECT count(*) FROM events WHERE session_id = ? AND type = ? AND seq > ?')
  const after = lastEnd.pluck().get(id) ?? 0
  const sinceLastTurn = (type: string): number => count.pluck().get(id, type, after) ?? 0
  if (sinceLastTurn('approval.asked') > sinceLastTurn('approval.answered')) return 'waiting'
  return sinceLastTurn('turn.start') > 0 ? 'working' : 'open'
}

export function usageOf({ store, sessions }: Parts, id: string): Usage {
  let total = NO_USAGE
  for (const member of familyOf(store, sessions.find(id).id)) {
    for (const { data } of sessions.log(member).events({ types: ['usage'] })) total = addUsage(total, data.usage)
  }
  return total
}
