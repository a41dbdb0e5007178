import type { Services } from '../../host/api.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Session } from '../sessions/api.ts'
import type { Attempts, Contest, Verdict } from './api.ts'
import { addApplying } from './apply.ts'
import { holdContest } from './contest.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { addIsolation } from './isolation.ts'

type Optional = 'goals' | 'permissions' | 'transactions'
type Context = Omit<Dependencies, Optional> & Partial<Pick<Services, Optional>>

/** The work is done inside a turn of the parent, so that it can be stopped, approved and rewound like any other. */
export function createAttempts(context: Context): Attempts {
  const deps = requireRows(context)
  const { agent, permissions } = deps
  const means = { isolate: addIsolation(deps), apply: addApplying(deps) }
  const waiting = new Map<Session, Contest>()
  const verdicts = new WeakMap<Contest, Verdict>()

  agent.hooks.step.tapPromise('attempts', async turn => {
    const { session, signal } = turn
    const contest = waiting.get(session)
    if (!contest || turn.ending) return
    waiting.delete(session)
    // As the hooks on messages have left it.
    const opening = session.last({ type: 'user' })?.data.content ?? contest.opening
    const verdict = await holdContest(deps, { ...contest, ...means, opening, signal }).catch(
      (error): Verdict => (signal.aborted ? { reason: 'aborted' } : { reason: 'error', message: messageOf(error) }),
    )
    verdicts.set(contest, verdict)
    const outcome =
      verdict.message ?? (verdict.answer && `One passed, and the workspace has its work:\n${verdict.answer}`)
    const text = `That task was given to separate attempts. ${outcome ?? ''}`
    if (!signal.aborted) agent.tell({ session, topic: 'attempts', text, actor: ACTOR })
    turn.end({ reason: verdict.reason, message: verdict.message })
  })

  return {
    async run(contest) {
      const { session, actor, opening } = contest
      if (permissions.preset(session) === 'read-only') {
        const hint = 'Add --trust if you trust what is in this folder, and use a --permission that can write.'
        throw new DscodeError('USAGE', { message: 'This session is read-only, so no attempt could succeed.', hint })
      }
      waiting.set(session, contest)
      agent.send({ session, actor, content: opening })
      await agent.idle(session)
      waiting.delete(session)
      return verdicts.get(contest) ?? session.last({ type: 'turn.end' })?.data ?? { reason: 'aborted' }
    },
  }
}

function requireRows({ goals, permissions, transactions, ...rest }: Context): Dependencies {
  if (goals?.test && permissions && transactions) {
    return { ...rest, goals: goals as Dependencies['goals'], permissions, transactions }
  }
  const hint = 'Enable the built-in "goals", "permissions" and "transactions" rows.'
  throw new DscodeError('ATTEMPTS_OFF', { message: 'Attempts need a row that is turned off.', hint })
}
