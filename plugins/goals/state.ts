import type { Services } from '../../host/api.ts'
import { remaining } from '../../kit/remaining.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { StoredGoal } from './api.ts'

export const ACTOR: Actor = 'plugin:goals'

export type Dependencies = Pick<Services, 'agent' | 'processes' | 'secrets'> &
  Partial<Pick<Services, 'limits'>> & { testTimeoutSeconds: number }

export function goalOf(session: Session): StoredGoal | undefined {
  return remaining(session).last({ type: 'goal' })?.data.goal ?? undefined
}

export function activeGoalOf(session: Session): StoredGoal | undefined {
  const goal = goalOf(session)
  return goal?.status === 'active' ? goal : undefined
}

export function amend(session: Session, changes: Partial<StoredGoal>, actor: Actor = ACTOR): void {
  const goal = goalOf(session)
  if (goal) session.append({ type: 'goal', actor, data: { goal: { ...goal, ...changes } } })
}

export function describeStatus({ status, reason }: Pick<StoredGoal, 'status' | 'reason'>): string {
  return `The goal is ${status === 'budget_limited' ? 'out of budget' : status}${reason ? `: ${reason}` : '.'}`
}

/** Ends the work on the goal, and tells the user. */
export function settle(session: Session, outcome: Pick<StoredGoal, 'status' | 'reason'>, actor: Actor = ACTOR): void {
  amend(session, outcome, actor)
  session.notify({ text: describeStatus(outcome), actor: ACTOR })
}
