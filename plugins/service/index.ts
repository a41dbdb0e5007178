import { AsyncSeriesHook } from 'tapable'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import type { Service } from './api.ts'
import type { Method } from './serve.ts'

export default definePlugin({
  needs: ['store'],
  provides: ['service'],
  config: z.strictObject({
    /** Set by `dscode service`: this Host is the background service. */
    serve: z.boolean().default(false),
  }),
  async setup({ host, store, onDispose }, config) {
    const deps = { host, store }
    const methods = new Registry<Method>('service method')
    const service: Service = {
      hooks: { serve: new AsyncSeriesHook([]) },
      status: async () => (await import('./claim.ts')).status(store),
      start: async options => (await import('./control.ts')).start(deps, options?.patches ?? []),
      stop: async () => (await import('./control.ts')).stop(deps),
      addMethod: ({ name, run }) => methods.add(name, run),
      call: async request => (await import('./call.ts')).call(deps, request),
      log: config.serve ? (await import('./journal.ts')).openJournal(host) : () => {},
    }
    if (config.serve) (await import('./serve.ts')).serve({ ...deps, onDispose, service, methods })
    return { service }
  },
})
