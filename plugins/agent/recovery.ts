import type { Session } from '../sessions/api.ts'
import type { Conversation } from './conversation.ts'
import { AGENT } from './prompt.ts'

const STARTED =
  'Interrupted: dscode stopped while this call was open, and it was not run again. It may have taken effect in whole or in part, so check before you repeat it.'
const NOT_STARTED = 'Interrupted: dscode stopped before this call began, so it did not run.'

/** Answers every question and call that was left open since `after`, so that no later request lacks a result. */
export function settleLeftovers(session: Session, conversation: Conversation, after: number): void {
  const calls = new Map<string, { name: string; parent?: string; text: string }>()
  const approvals = new Set<string>()
  for (const { id, name } of conversation.unansweredCalls) calls.set(id, { name, text: NOT_STARTED })
  const types = ['tool.call', 'tool.result', 'approval.asked', 'approval.answered'] as const
  for (const { type, data } of session.events({ after, types })) {
    if (type === 'tool.call') calls.set(data.id, { name: data.name, parent: data.parent, text: STARTED })
    else if (type === 'tool.result') calls.delete(data.id)
    else if (type === 'approval.asked') approvals.add(data.id)
    else approvals.delete(data.id)
  }
  for (const id of approvals) {
    session.append({ type: 'approval.answered', actor: AGENT, data: { id, decision: 'deny', message: 'Interrupted.' } })
  }
  for (const [id, { name, parent, text }] of calls) {
    const content = [{ type: 'text' as const, text }]
    session.append({
      type: 'tool.result',
      actor: AGENT,
      data: { id, name, parent, ok: false, interrupted: true, content },
    })
  }
}

/** Closes the turn of a Host that died. */
export function recover(session: Session, conversation: Conversation): void {
  const start = session.last({ type: 'turn.start' })?.seq ?? 0
  const wasWorking = start > (session.last({ type: 'turn.end' })?.seq ?? 0)
  // A fork, or an epoch cut from the middle of a step, can have open calls outside any turn.
  const lastReply = session.last({ type: 'assistant' })?.seq ?? 0
  if (wasWorking || conversation.unansweredCalls.length > 0) {
    settleLeftovers(session, conversation, Math.max(start, lastReply))
  }
  if (!wasWorking) return
  session.append({ type: 'turn.end', actor: AGENT, data: { reason: 'interrupted' } })
  session.notify({ text: 'The previous turn was interrupted. Nothing that it had begun is run again.', actor: AGENT })
}
