import { BOOKKEEPING, type EventPage, PAGE_EVENTS, pageOf } from '../../../client/updates.ts'
import { remaining } from '../../../kit/remaining.ts'
import type { Snapshot } from '../../agent/api.ts'
import type {} from '../../goals/api.ts'
import type {} from '../../status/api.ts'
import type { Dependencies } from './dependencies.ts'

// Reading a session starts no Host: that would run the project's code, and the messages that wait in its inbox.

export const UNSHOWN = ['epoch', 'context', 'usage'] as const

export function pageBefore({ sessions }: Dependencies, id: string, before: number): EventPage {
  const events = sessions.log(id).tail({ before, limit: PAGE_EVENTS, except: BOOKKEEPING })
  return pageOf(events)
}

export async function storedSnapshot({ sessions, history }: Dependencies, id: string): Promise<Snapshot> {
  const { workspace, settings, position } = sessions.find(id)
  const [{ title }, usage] = await Promise.all([history.get(id), history.usage(id)])
  const log = sessions.log(id)
  const stored = remaining(log).last({ type: 'goal' })?.data.goal
  const tokensUsed = usage.inputTokens + usage.outputTokens
  const goal = stored ? { ...stored, tokensUsed, tokenBudget: settings.tokenBudget } : undefined
  const status = log.last({ type: 'status.fields' })?.data.fields
  return {
    sessionId: id,
    cwd: workspace,
    settings,
    position,
    working: false,
    draft: { text: '', reasoning: '' },
    calls: [],
    approvals: [],
    inbox: [],
    facts: { title, usage, goal, permission: settings.permission, status },
  }
}
