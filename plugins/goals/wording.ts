import { remaining } from '../../kit/remaining.ts'
import type { Session } from '../sessions/api.ts'

export const CONTINUE = 'Continue with the goal. If it is met, or you cannot go on, say so with update_goal.'

/** As standing context it returns after compaction and /clear. */
export function briefing(session: Session): string | undefined {
  const goal = remaining(session).last({ type: 'goal' })?.data.goal
  if (goal === undefined || goal?.status === 'complete') return undefined
  if (goal?.status !== 'active') return 'No goal is active now. Do only what the user asks.'
  const { objective, testCommand } = goal
  return [
    `Your goal:\n${objective}\n`,
    'You get turn after turn until you call update_goal: "complete" once you have checked that all of it is met, or',
    '"blocked" if only the user can clear the way. Do not wait for answers.',
    testCommand && `It counts as complete only if this command, which dscode then runs, passes:\n${testCommand}`,
  ]
    .filter(Boolean)
    .join('\n')
}
