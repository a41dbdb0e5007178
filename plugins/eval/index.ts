// Runs inside each trial's Host, in which `dscode eval` turns it on.
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { STAGE } from '../../lib/stages.ts'
import type {} from '../agent/api.ts'
import type {} from '../limits/api.ts'
import type {} from '../permissions/api.ts'
import type {} from '../sandbox/api.ts'
import { budgetSpent, type Fault, Results } from './results.ts'

/** By the error's code. Any other failure, such as a conversation that outgrows its window, is the set-up's own. */
const FAULTS: Record<string, Fault['kind']> = {
  MODEL_FAILED: 'provider',
  MODEL_FILTERED: 'provider',
  MODEL_RATE_LIMIT: 'provider',
  MODEL_KEY: 'fatal',
  MODEL_QUOTA: 'fatal',
  MODEL_UNKNOWN: 'fatal',
  PRICE_UNKNOWN: 'fatal',
}

const config = z.strictObject({
  /** Set by `dscode eval`, as all these keys are: the evaluation that this trial belongs to. */
  run: z.string().default(''),
  /** The name under which the trial's result and cost are stored. */
  key: z.string().default(''),
  /** The real paths that hold tests and solutions, which the model may not read. */
  hidden: z.array(z.string()).default([]),
  /** Packages that the task's own code needs, which may lie among the hidden paths. */
  readable: z.array(z.string()).default([]),
  /** The most US dollars for the whole evaluation. */
  maxCost: z.number().optional(),
})

export type TrialConfig = z.infer<typeof config>

export default definePlugin({
  needs: ['store', 'sessions', 'models', 'tools', 'permissions', 'sandbox', 'agent', 'limits'],
  config,
  setup({ store, sessions, models, tools, permissions, agent, limits }, { run, key, hidden, readable, maxCost }) {
    const results = new Results(store)
    const note = (fault: Fault): void => {
      if ((results.fault(key)?.kind ?? 'provider') === 'provider') results.setFault(key, fault)
    }

    permissions.hooks.paths.tap('eval', paths => ({
      ...paths,
      hidden: [...paths.hidden, ...hidden],
      readable: [...paths.readable, ...readable],
    }))
    tools.hooks.guard.tap('eval', ({ name, action }) =>
      name === 'memory' && action.effect !== 'read'
        ? { decision: 'deny', reason: 'This run keeps no notes.' }
        : undefined,
    )

    sessions.hooks.commit.tap('eval', ({ type, data }) => {
      if (type === 'usage') results.charge(key, data.usage.cost ?? 0)
    })
    models.hooks.ask.tap('eval', ({ request }) => {
      if (maxCost === undefined) return
      const { price, reportsCost } = models.info(request)
      if (!price && !reportsCost) {
        throw new DscodeError('PRICE_UNKNOWN', {
          message: `--max-cost cannot be kept, since ${request.connection}/${request.model} has no known price.`,
          hint: `Give it one under models.connections.${request.connection}.models in your config, or use --token-budget.`,
        })
      }
      const message = budgetSpent({ spent: results.spent(run), maxCost })
      if (!message) return
      note({ kind: 'budget', message })
      throw new DscodeError('LIMIT_REACHED', { message, exitCode: 3 })
    })

    // After the taps that may mend it.
    agent.hooks.failure.tap({ name: 'eval', stage: STAGE.noteFault }, error => {
      const kind = FAULTS[codeOf(error) ?? '']
      if (kind) note({ kind, message: messageOf(error) })
      return undefined
    })
    agent.hooks.turnDone.tap('eval', ({ reason }) => {
      const message = reason === 'blocked' && limits.reached()
      if (message) note({ kind: 'budget', message })
    })
  },
})
