import { addUsage, NO_USAGE } from '../../kit/usage.ts'
import type { Usage } from '../models/api.ts'
import type {} from '../questions/api.ts'
import type { EventType, ListedSession } from '../sessions/api.ts'
import type { SessionSummary } from './api.ts'
import { type Label, labelsOf, type Parts } from './tables.ts'

export function summaryOf(parts: Parts, idOrPrefix: string): SessionSummary {
  const session = parts.sessions.find(idOrPrefix)
  const label = labelsOf(parts.store, [session]).get(session.id)
  return summarise(parts, { ...session, claimedBy: parts.sessions.owner(session.id) }, label)
}

export function summarise(parts: Parts, session: Omit<ListedSession, 'hasMessage'>, label?: Label): SessionSummary {
  const { id, workspace, parentId, createdAt, updatedAt, claimedBy } = session
  const state = claimedBy && parts.store.isHostAlive(claimedBy) ? activityOf(parts, id) : 'closed'
  const [title, archived] = [label?.title ?? '', Boolean(label?.archived)]
  return { id, title, workspace, parentId, createdAt, updatedAt, archived, state }
}

function activityOf({ sessions }: Parts, id: string): SessionSummary['state'] {
  const after = sessions.log(id).last({ type: 'turn.end' })?.seq ?? 0
  const sinceLastTurn = (type: EventType): number => sessions.count({ id, type, after })
  if (sinceLastTurn('approval.asked') > sinceLastTurn('approval.answered')) return 'waiting'
  if (sinceLastTurn('question.asked') > sinceLastTurn('question.answered')) return 'waiting'
  return sinceLastTurn('turn.start') > 0 ? 'working' : 'open'
}

export function usageOf({ sessions }: Parts, id: string): Usage {
  let total = NO_USAGE
  for (const member of sessions.family(sessions.find(id).id)) {
    for (const { data } of sessions.log(member).events({ types: ['usage'] })) total = addUsage(total, data.usage)
  }
  return total
}
