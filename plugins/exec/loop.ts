import type { Exit, Services } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { Ending, OpenOptions } from '../agent/api.ts'
import type { Goal, Goals } from '../goals/api.ts'
import type { Session } from '../sessions/api.ts'
import { EXIT_CODES, exitOf } from './outcome.ts'

/** Each has a copy of the workspace, a sandbox and a run of the tests, all at once. */
export const MAX_ATTEMPTS = 16

export function requireGoals(goals: Goals | undefined): Goals {
  if (goals) return goals
  throw new DscodeError('GOALS_OFF', { message: 'Goals are turned off.', hint: 'Enable the "goals" row.' })
}

/** On a resume, the choice of model is not stored. */
export function withPassingModel(options: OpenOptions): OpenOptions {
  if (options.sessionId === undefined) return options
  const { connection, model, effort, ...settings } = options.settings ?? {}
  const chosen = Object.entries({ connection, model, effort }).filter(([, value]) => value !== undefined)
  return { ...options, settings, overrides: { ...options.overrides, ...Object.fromEntries(chosen) } }
}

export function restoreModelAfterTurn({ sessions }: Pick<Services, 'sessions'>, session: Session): void {
  const unsubscribe = session.subscribe(({ type }) => {
    if (type !== 'turn.end') return
    unsubscribe()
    const { connection = null, model = null, effort = null } = sessions.find(session.id).settings
    session.override({ connection, model, effort })
  })
}

/** A turn that failed blocks the goal, but a script should still tell a broken connection from a hard task. */
export function exitOfLoop(goal: Goal | undefined, ending: Ending): Exit {
  if (goal?.status === 'complete') return { code: 0 }
  if (ending.reason === 'error' || ending.reason === 'max-tokens') return exitOf(ending)
  return { code: EXIT_CODES.blocked }
}
