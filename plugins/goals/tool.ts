import { remaining } from '../../kit/remaining.ts'
import { byName } from '../../lib/records.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Turn } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { Claim } from './claims.ts'
import { type Dependencies, goalOf } from './state.ts'

const schema = {
  name: 'update_goal',
  description: 'End your goal: complete once all of it is met and checked, or blocked if you cannot go on.',
  parameters: {
    type: 'object',
    properties: { status: { type: 'string', enum: ['complete', 'blocked'] }, reason: { type: 'string' } },
    required: ['status', 'reason'],
  },
}

export function addGoalTool(tools: Tools, deps: Dependencies): void {
  const { agent } = deps
  /** The turns that completed their goal, and whether they may have changed anything since. */
  const changedSince = new WeakMap<Turn, boolean>()

  tools.add<Claim>({
    ...schema,
    refusesUnknown: true,
    describe: ({ status }) => ({ effect: 'session', summary: status }),
    async run(claim, context) {
      const result = await (await import('./claims.ts')).judgeClaim(deps, claim, context)
      const turn = agent.turn(context.session)
      if (turn && result.ok !== false && claim.status === 'complete') changedSince.set(turn, false)
      return result
    },
  })

  // From a session's first goal on, since each change of tools misses the cache. It comes after every filter: a goal
  // could never end without it.
  tools.hooks.offer.tap({ name: 'goals', stage: STAGE.pursueGoal }, (offered, session) => {
    const others = offered.filter(({ name }) => name !== schema.name)
    if (!remaining(session).last({ type: 'goal' })) return others
    return others.length < offered.length ? offered : [...others, schema].sort(byName)
  })

  tools.hooks.before.tap('goals', ({ session, action }) => {
    if (action.effect !== 'write' && action.effect !== 'execute') return
    for (let each: Session | undefined = session; each; each = each.parent) {
      const turn = agent.turn(each)
      if (turn && changedSince.has(turn)) changedSince.set(turn, true)
    }
  })

  // Last, so that it sees what the other taps have made the model do.
  agent.hooks.turnEnd.tapPromise({ name: 'goals', stage: STAGE.pursueGoal }, async turn => {
    if (!changedSince.get(turn) || goalOf(turn.session)?.status !== 'complete') return undefined
    changedSince.set(turn, false)
    return (await import('./claims.ts')).recheck(deps, turn)
  })
}
