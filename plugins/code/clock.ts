import type { Undo } from '../../host/api.ts'
import { rootOf } from '../../lib/root-session.ts'
import type {} from '../approvals/api.ts'
import type {} from '../questions/api.ts'
import type { Session } from '../sessions/api.ts'

/** Calls `onTimeout` after `ms`, not counting the time in which the session waits for the user. */
export function startClock(session: Session, ms: number, onTimeout: () => void): Undo {
  const questions = new Set<string>()
  let left = ms
  let since = performance.now()
  let timer = setTimeout(onTimeout, left)

  // A child's questions are in its root's log.
  const unsubscribe = rootOf(session).subscribe(({ type, data }) => {
    const isAsked = type === 'approval.asked' || type === 'question.asked'
    const isAnswered = type === 'approval.answered' || type === 'question.answered'
    if (isAsked && data.sessionId === session.id && questions.add(data.id).size === 1) {
      clearTimeout(timer)
      left -= performance.now() - since
    } else if (isAnswered && questions.delete(data.id) && questions.size === 0) {
      since = performance.now()
      timer = setTimeout(onTimeout, Math.max(left, 0))
    }
  })
  return () => {
    clearTimeout(timer)
    unsubscribe()
  }
}
