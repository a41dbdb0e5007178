import { addUsage, NO_USAGE } from '../../kit/usage.ts'
import type { Usage } from '../models/api.ts'
import type {} from '../questions/api.ts'
import type { EventType, ListedSession } from '../sessions/api.ts'
import type { SessionSummary } from './api.ts'
import { type Dependencies, type Label, labelsOf } from './tables.ts'

export function summaryOf(deps: Dependencies, idOrPrefix: string): SessionSummary {
  const session = deps.sessions.find(idOrPrefix)
  const label = labelsOf(deps.store, [session]).get(session.id)
  return summarise(deps, { ...session, claimedBy: deps.sessions.owner(session.id) }, label)
}

export function summarise(
  deps: Dependencies,
  session: Omit<ListedSession, 'hasMessage'>,
  label?: Label,
): SessionSummary {
  const { id, workspace, parentId, createdAt, updatedAt, claimedBy } = session
  const state = claimedBy && deps.store.isHostAlive(claimedBy) ? activityOf(deps, id) : 'closed'
  const [title, archived] = [label?.title ?? '', Boolean(label?.archived)]
  return { id, title, workspace, parentId, createdAt, updatedAt, archived, state }
}

function activityOf({ sessions }: Dependencies, id: string): SessionSummary['state'] {
  const after = sessions.log(id).last({ type: 'turn.end' })?.seq ?? 0
  const sinceLastTurn = (type: EventType): number => sessions.count({ id, type, after })
  if (sinceLastTurn('approval.asked') > sinceLastTurn('approval.answered')) return 'waiting'
  if (sinceLastTurn('question.asked') > sinceLastTurn('question.answered')) return 'waiting'
  return sinceLastTurn('turn.start') > 0 ? 'working' : 'open'
}

export function usageOf({ sessions }: Dependencies, id: string): Usage {
  let total = NO_USAGE
  for (const member of sessions.family(sessions.find(id).id)) {
    for (const { data } of sessions.log(member).events({ types: ['usage'] })) total = addUsage(total, data.usage)
  }
  return total
}
