import { textOf } from '../../kit/content.ts'
import { startOf } from '../../lib/cut.ts'
import type { Agent, Turn } from '../agent/api.ts'
import type { QuestionResult, Questions, UserQuestion } from '../questions/api.ts'
import type { Session } from '../sessions/api.ts'
import { ACTOR } from './wording.ts'

const [APPROVE, EDIT, SEND_BACK] = ['Approve, and start the work', 'Edit the plan', 'Send it back with a note']
const KEEP_PLANNING = 'Not yet: send my message in plan mode'
const MAX_SHOWN = 19_000

interface Dependencies {
  agent: Agent
  questions?: Questions | undefined
}

type Ask = (question: UserQuestion) => Promise<QuestionResult>

/** The turn's last answer is its plan. True if the turn goes on, with the work or with another plan. */
export async function putPlanToUser({ agent, questions }: Dependencies, turn: Turn): Promise<true | undefined> {
  const { session } = turn
  const proposed = textOf(session.last({ type: 'assistant' })?.data.content ?? []).trim()
  if (!questions?.isAttended?.(session)) return leaveWaiting(session)
  const overtaken = new AbortController()
  // Leaving plan mode is an answer too.
  const unsubscribe = session.subscribe(({ type, data }) => {
    if (type === 'settings' && 'plan' in data.changes && !data.changes.plan) queueMicrotask(() => overtaken.abort())
  })
  const signal = AbortSignal.any([turn.signal, overtaken.signal])
  const { choice, plan, note } = await converse(
    question => questions.ask({ session, question, signal, yieldsToMessage: true }),
    proposed,
  ).finally(unsubscribe)

  if (choice === 'unattended') return leaveWaiting(session)
  if (plan !== proposed) {
    agent.tell({
      session,
      topic: 'plan',
      text: `The user has edited your plan. It now reads:\n\n${plan}`,
      actor: 'user',
    })
  }
  if (choice === SEND_BACK) agent.send({ session, content: `Revise the plan: ${note}`, actor: 'user' })
  if (choice !== APPROVE) return undefined
  await agent.configure({ session, changes: { plan: null }, actor: 'user' })
  agent.tell({ session, topic: 'approval', text: 'The user has approved the plan. Carry it out now.', actor: ACTOR })
  return true
}

/** Asks until the user has approved the plan, sent it back or walked away from it. An edit alone starts nothing. */
async function converse(ask: Ask, proposed: string): Promise<{ choice: string; plan: string; note?: string }> {
  for (let plan = proposed, remark: string | undefined; ; ) {
    const isEdited = plan !== proposed
    const title = isEdited ? 'Carry out the edited plan?' : 'Carry out this plan?'
    const detail = [remark, isEdited && startOf(plan, MAX_SHOWN)].filter(Boolean).join('\n\n') || undefined
    const {
      outcome,
      values: [choice = outcome],
    } = await ask({ kind: 'one', title, detail, options: [APPROVE, EDIT, SEND_BACK] })
    if (choice !== EDIT && choice !== SEND_BACK) return { choice, plan }
    const written = await ask(
      choice === EDIT ? { kind: 'text', title: EDIT, draft: plan } : { kind: 'text', title: 'What should change?' },
    )
    const text = written.values[0]?.trim()
    if (written.outcome === 'stopped') return { choice: written.outcome, plan }
    if (text && choice === SEND_BACK) return { choice, plan, note: text }
    remark =
      written.outcome === 'unattended'
        ? 'No text can be typed here. Dismiss this, and send your note as a message.'
        : undefined
    plan = text || plan
  }
}

/** A person who opens the session has approved nothing yet, and their message may be only a question about the plan. */
export async function takeUpWaitingPlan({ agent, questions }: Dependencies, { session, signal }: Turn): Promise<void> {
  const title = 'The plan above is not approved yet. Carry it out?'
  const question: UserQuestion = { kind: 'one', title, options: [APPROVE, KEEP_PLANNING] }
  const answer = await questions?.ask({ session, question, signal })
  if (answer?.outcome === 'unattended' || answer?.values[0] === APPROVE) return
  await agent.configure({ session, changes: { plan: true }, actor: 'user' })
}

function leaveWaiting(session: Session): undefined {
  session.append({ type: 'plan.waiting', actor: ACTOR, data: {} })
  const text = `The model has changed nothing. To carry out the plan: dscode exec --resume ${session.id}`
  session.notify({ text, actor: ACTOR })
}
