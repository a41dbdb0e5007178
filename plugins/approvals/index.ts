import { randomUUID } from 'node:crypto'
import { AsyncSeriesBailHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { rootOf } from '../../lib/root-session.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Answer, Approval, Approvals } from './api.ts'

const ACTOR: Actor = 'plugin:approvals'

interface Waiting {
  approval: Approval
  /** The session whose clients answer. */
  root: Session
  settle(answer: Answer): void
}

export default definePlugin({
  provides: ['approvals'],
  config: noConfig,
  setup() {
    const approvers = new Set<{ session: Session }>()
    const waiting = new Map<string, Waiting>()

    function denyAll(root: Session, message: string): void {
      for (const { id } of approvals.pending(root)) deny(root, id, message)
    }

    function deny(session: Session, id: string, message: string): void {
      approvals.answer({ session, id, answer: { decision: 'deny', message }, actor: ACTOR })
    }

    const denyIfUnattended = (root: Session): void => {
      if (![...approvers].some(({ session }) => session === root)) denyAll(root, 'Nobody is there to approve it.')
    }

    const approvals: Approvals = {
      hooks: { asking: new AsyncSeriesBailHook(['request']) },

      addApprover(session) {
        const approver = { session }
        approvers.add(approver)
        return () => {
          approvers.delete(approver)
          denyIfUnattended(session)
        }
      },

      async ask({ session, question, actor, signal }) {
        const { asking } = approvals.hooks
        const refusal = asking.isUsed() ? await asking.promise({ session, question, signal }) : undefined
        if (refusal !== undefined) return { decision: 'deny', message: refusal }
        const root = rootOf(session)
        const approval = { ...question, id: randomUUID(), sessionId: session.id }
        const answered = new Promise<Answer>(settle => waiting.set(approval.id, { approval, root, settle }))
        const withdraw = (): void => deny(root, approval.id, 'The turn was stopped.')
        const tellChildsClients = (): void => {
          if (session !== root && !session.closed) session.publish({ type: 'approvals', data: {} })
        }
        signal.addEventListener('abort', withdraw)
        try {
          root.append({ type: 'approval.asked', actor, data: approval })
          if (signal.aborted) withdraw()
          denyIfUnattended(root)
          tellChildsClients()
          return await answered
        } finally {
          waiting.delete(approval.id)
          signal.removeEventListener('abort', withdraw)
          tellChildsClients()
        }
      },

      answer({ session, id, answer: { decision, scope, message }, actor }) {
        const entry = waiting.get(id)
        if (entry?.root !== rootOf(session)) return false
        waiting.delete(id)
        const answer = { decision, scope, message }
        try {
          entry.root.append({ type: 'approval.answered', actor, data: { id, ...answer } })
          entry.settle(answer)
        } catch {
          entry.settle({ decision: 'deny', message: 'The answer could not be recorded.' })
        }
        return true
      },

      pending: session => [...waiting.values()].filter(({ root }) => root === session).map(({ approval }) => approval),
    }
    return { approvals }
  },
})
