import { AsyncSeriesHook } from 'tapable'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { codeOf, usageError } from '../../lib/errors.ts'
import { STAGE } from '../../lib/stages.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Compaction } from './api.ts'
import { MIN_CAP } from './cap.ts'
import { addCommands } from './commands.ts'
import type { Dependencies } from './compact.ts'
import { Meter } from './meter.ts'

export default definePlugin({
  needs: ['agent', 'models', 'commands'],
  provides: ['compaction'],
  config: z.strictObject({
    /**
     * Compact the conversation to stay under this many tokens, as `--context` does. By default, the model's window.
     */
    context: z.int().min(MIN_CAP).optional(),
    /** The share of that limit at which the conversation is compacted. */
    threshold: z.number().min(0.1).max(1).default(0.8),
  }),
  setup({ agent, models, commands }, { context: defaultCap, threshold }) {
    const meters = new WeakMap<Session, Meter>()
    const capOf = ({ settings, parent }: Session): number | undefined =>
      settings.context ?? (parent ? capOf(parent) : defaultCap)

    function gauge(session: Session): { used: number; limit?: number } {
      const meter = meters.get(session) ?? new Meter(session, agent.request(session))
      meters.set(session, meter)
      const { connection, model } = session.settings
      const window = connection && model ? models.info({ connection, model }).contextWindow : undefined
      const limit = Math.min(window ?? Infinity, capOf(session) ?? Infinity)
      return { used: meter.used, ...(limit < Infinity && { limit }) }
    }

    const hooks: Compaction['hooks'] = { before: new AsyncSeriesHook(['event']), after: new AsyncSeriesHook(['event']) }
    const deps: Dependencies = { agent, models, hooks, threshold, gauge }

    agent.addFacts(session => ({ context: gauge(session) }))
    agent.hooks.configure.tap('compaction', ({ changes: { context } }) => {
      if (context == null || (Number.isInteger(context) && context >= MIN_CAP)) return
      throw usageError(`context takes a whole number of tokens from ${MIN_CAP} up.`)
    })
    // After the taps that may end the turn, so that no summary is paid for ahead of a step that will not run.
    agent.hooks.step.tapPromise({ name: 'compaction', stage: STAGE.compact }, async turn => {
      if (turn.ending) return
      const { session, signal } = turn
      const { connection, model } = session.settings
      if (connection && model) await unlessAborted(signal, models.learn({ choice: { connection, model }, session }))
      const { used, limit = Infinity } = gauge(session)
      if (used >= limit * threshold) await (await import('./automatic.ts')).makeRoom(deps, turn)
    })
    agent.hooks.failure.tapPromise('compaction', async (error, turn) => {
      if (codeOf(error) === 'MODEL_FILTERED')
        return (await import('./filtered.ts')).dropNewestResults(agent, turn, error)
      if (codeOf(error) !== 'MODEL_OVERFLOW') return undefined
      await (await import('./automatic.ts')).recover(deps, turn, error)
      return true
    })

    addCommands(commands, deps)
    return { compaction: { hooks } }
  },
})
