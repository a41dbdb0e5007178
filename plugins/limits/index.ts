import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { codeOf, DscodeError, messageOf, usageError } from '../../lib/errors.ts'
import { withChanges } from '../../lib/records.ts'
import { counted } from '../../lib/words.ts'
import type { Agent, Proposal } from '../agent/api.ts'
import type { Gauge, Limits } from './api.ts'
import { Budget } from './budget.ts'
import { Ledger } from './ledger.ts'
import { watchForRepeats } from './repeat-watch.ts'

export default definePlugin({
  needs: ['store', 'sessions', 'models'],
  uses: ['tools', 'commands', 'agent'],
  provides: ['limits'],
  config: z.strictObject({
    /** The most replies of the model in one turn, as `--max-steps` sets. */
    maxSteps: z.int().positive().default(1000),
    /** The most US dollars that a whole session may cost, as `--max-cost` sets. By default there is no limit. */
    maxCost: z.number().positive().optional(),
    /**
     * The most input and output tokens of a whole session, cached ones included, as `--token-budget` sets. By default
     * there is no limit.
     */
    tokenBudget: z.int().positive().optional(),
    /**
     * The most US dollars since local midnight, over every process that shares your dscode home. By default there is
     * no limit.
     */
    dailyCost: z.number().positive().optional(),
  }),
  setup({ store, sessions, models, tools, commands, agent }, defaults) {
    const ledger = new Ledger(store, sessions)
    const budget = new Budget({ ledger, sessions, models, defaults })

    sessions.hooks.commit.tap('limits', ({ type, data, time }, session) => {
      if (type === 'usage') ledger.charge(session.id, data.usage, time)
    })

    models.hooks.usage.tap('limits', (usage, { session }) => {
      if (!session) ledger.chargeDay(usage, Date.now())
    })

    // Every request passes here, whatever its purpose.
    models.hooks.ask.tap('limits', ({ session, request }) => {
      const message = budget.reached(session)
      if (message) throw new DscodeError('LIMIT_REACHED', { message, exitCode: 3 })
      budget.requirePrice(request, { session })
    })

    const deadlines = new Set<() => Gauge>()
    const limits: Limits = {
      spent: sessionId => ledger.of(sessionId).usage,
      reached: session => budget.reached(session),
      gauges: ({ session, steps }) => [
        { kind: 'steps', used: steps, limit: budget.maxSteps(session) },
        ...[...deadlines].map(gauge => gauge()),
        ...budget.gauges(session),
      ],
      addDeadline({ seconds }) {
        const start = Date.now()
        const gauge = (): Gauge => ({ kind: 'time', used: (Date.now() - start) / 1000, limit: seconds })
        deadlines.add(gauge)
        return () => void deadlines.delete(gauge)
      },
    }
    // A Host may ask models and run no agent.
    if (!agent || !tools || !commands) return { limits }

    agent.hooks.configure.tap('limits', proposal => {
      checkValues(proposal)
      if (proposal.withoutModel) return
      const settings = withChanges(proposal.current, proposal.changes)
      const { connection, model } = settings
      const choice = connection && model ? { connection, model } : models.resolve({ wanted: {}, current: settings })
      budget.requirePrice(choice, { maxCost: settings.maxCost ?? defaults.maxCost, session: proposal.parent })
    })

    endTurnsAtLimits(agent, budget)
    watchForRepeats({ agent, sessions, tools })
    agent.addFacts(session => ({ usage: ledger.of(session.id).usage }))
    commands.add({
      name: 'limits',
      description: "Show this session's limits, or change one",
      usage: '[steps|cost|tokens N|default]',
      run: async context => (await import('./command.ts')).runLimits(context, { agent, ledger, defaults }),
    })
    return { limits }
  },
})

function endTurnsAtLimits(agent: Agent, budget: Budget): void {
  agent.hooks.step.tap('limits', turn => {
    const maxSteps = budget.maxSteps(turn.session)
    if (turn.steps < maxSteps) return
    const message = `The turn reached its limit of ${counted(maxSteps, 'step')}. Send a message to go on, or raise --max-steps.`
    turn.end({ reason: 'blocked', message })
  })
  agent.hooks.failure.tap('limits', (error, turn) => {
    if (codeOf(error) !== 'LIMIT_REACHED') return undefined
    turn.end({ reason: 'blocked', message: messageOf(error) })
    return true
  })
}

/** Any client can send settings, and a cap that is not a number would never be reached. */
function checkValues({ changes }: Proposal): void {
  for (const key of ['maxSteps', 'maxCost', 'tokenBudget'] as const) {
    const value = changes[key]
    const isWhole = key !== 'maxCost'
    if (value == null || (value > 0 && (isWhole ? Number.isInteger(value) : Number.isFinite(value)))) continue
    const message = `${key} takes a ${isWhole ? 'whole ' : ''}number above 0, not ${JSON.stringify(value)}.`
    throw usageError(message)
  }
}
