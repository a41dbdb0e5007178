import { definePlugin } from '../../host/plugin.ts'
import { remaining } from '../../kit/remaining.ts'
import { roundDollars } from '../../lib/dollars.ts'
import { noConfig } from '../../lib/schema.ts'
import { counted, withCommas } from '../../lib/words.ts'
import type { Turn } from '../agent/api.ts'
import type { Gauge } from '../limits/api.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type {} from './api.ts'

const ACTOR: Actor = 'plugin:wrap-up'
/** A limit is near once no more than this share of it is left, or no more than two steps like the last would take. */
const NEAR = 0.2

const WHAT_IS_LEFT: Record<Gauge['kind'], (amount: number) => string> = {
  time: seconds =>
    `about ${seconds < 120 ? counted(Math.floor(seconds), 'second') : `${Math.floor(seconds / 60)} minutes`}`,
  steps: steps => counted(steps, 'reply', 'replies'),
  cost: amount => `about ${roundDollars(amount, 2)}`,
  tokens: tokens => `about ${withCommas(tokens)} tokens`,
}

/** Warns the model once as each limit nears, so that it is not cut off in the middle of a change. */
export default definePlugin({
  needs: ['agent'],
  uses: ['limits'],
  config: noConfig,
  setup({ agent, limits }) {
    const lastGauges = new WeakMap<Turn, Gauge[]>()
    const openedAt = new WeakMap<Session, number>()

    function wasWarned(session: Session, { kind, limit }: Gauge): boolean {
      // Steps are counted for each turn, and time for each run.
      const after = {
        steps: session.last({ type: 'turn.start' })?.seq,
        time: openedAt.get(session),
        cost: 0,
        tokens: 0,
      }[kind]
      const warnings = [...remaining(session).events({ after, types: ['limit.near'] })]
      return warnings.some(({ data }) => data.kind === kind && data.limit === limit)
    }

    agent.hooks.open.tap('wrap-up', session => void openedAt.set(session, session.position))
    agent.hooks.step.tap('wrap-up', turn => {
      const { session } = turn
      const [gauges, before] = [limits?.gauges?.(turn) ?? [], lastGauges.get(turn)]
      lastGauges.set(turn, gauges)
      for (const [at, gauge] of gauges.entries()) {
        const { kind, used, limit } = gauge
        const lastStep = before?.[at]?.kind === kind ? used - before[at].used : 0
        const left = limit - used
        if (turn.ending || left <= 0 || left > Math.max(NEAR * limit, 2 * lastStep) || wasWarned(session, gauge))
          continue
        session.append({ type: 'limit.near', actor: ACTOR, data: { kind, limit } })
        const text = `[You are near a limit, with ${WHAT_IS_LEFT[kind](left)} left before you are stopped. Finish what matters most, leave the files in working order, and say what remains.]`
        agent.tell({ session, topic: 'wrap-up', text, actor: ACTOR })
      }
    })
  },
})
