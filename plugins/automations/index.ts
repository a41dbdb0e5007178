import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { Automations } from './api.ts'
import type { Dependencies } from './dependencies.ts'

export default definePlugin({
  needs: ['store', 'trust'],
  uses: ['runner', 'service', 'history', 'backup'],
  provides: ['automations'],
  config: z.strictObject({
    /** How many runs the service has in progress at once. */
    maxConcurrent: z.int().positive().default(2),
    /** The time limit of one run, for an automation that has no `--timeout` of its own. */
    timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).default(3600),
    /** The tokens for a day's runs of an automation that has no `--daily-token-budget` of its own. */
    dailyTokenBudget: z.int().positive().default(20_000_000),
  }),
  setup(context, config) {
    const stopping = new AbortController()
    const deps: Dependencies = { ...context, config, now: Date.now, signal: stopping.signal, inProgress: new Set() }
    let loading: Promise<Automations> | undefined
    const loaded = (): Promise<Automations> => {
      loading ??= import('./automations.ts').then(({ openAutomations }) => openAutomations(deps))
      return loading
    }
    const automations: Automations = {
      create: async definition => (await loaded()).create(definition),
      list: async query => (await loaded()).list(query),
      get: async id => (await loaded()).get(id),
      update: async options => (await loaded()).update(options),
      enable: async options => (await loaded()).enable(options),
      delete: async options => (await loaded()).delete(options),
      run: async request => (await loaded()).run(request),
      queue: async request => (await loaded()).queue(request),
      runs: async query => (await loaded()).runs(query),
    }
    context.service?.hooks.serve.tapPromise('automations', async () => {
      await loaded()
      const { keepTicking } = await import('./scheduler.ts')
      keepTicking(deps)
    })
    context.host.hooks.stopping.tapPromise('automations', async () => {
      stopping.abort()
      await Promise.allSettled(deps.inProgress)
    })
    return { automations }
  },
})
