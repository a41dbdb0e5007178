import { AsyncSeriesHook, SyncHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { holdPools } from '../../lib/pools.ts'
import { Registry } from '../../lib/registry.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Adapter, Ask, Models, Reply } from './api.ts'
import { askWithRetries } from './ask.ts'
import { config } from './config.ts'
import { Connections, DEFAULT_ADAPTER } from './connections.ts'
import { Fallback } from './fallback.ts'
import { Keys } from './keys.ts'
import { type Route, Router } from './router.ts'
import { windowLearner } from './windows.ts'

export default definePlugin({
  needs: ['secrets'],
  provides: ['models'],
  config,
  setup({ host, secrets, onDispose }, config) {
    onDispose(holdPools())
    const connections = new Connections(config, process.env)
    const keys = new Keys({ home: host.home, env: process.env, secrets })
    keys.maskAll(connections.entries.values())

    const adapters = new Registry<Adapter>('model adapter')
    const deps = { home: host.home, connections, keys, adapters }
    const router = new Router(deps)
    const hooks: Models['hooks'] = { ask: new AsyncSeriesHook(['ask']), usage: new SyncHook(['usage', 'ask']) }
    async function askOne(ask: Ask, detour?: (route: Route) => Route): Promise<Reply> {
      await unlessAborted(ask.signal, hooks.ask.promise(ask))
      const route = await unlessAborted(ask.signal, router.route(ask.request))
      return askWithRetries(ask, detour?.(route) ?? route, { config, secrets, hooks, router })
    }
    const models: Models = {
      hooks,
      addAdapter: adapter => adapters.add(adapter.name, adapter),
      resolve({ wanted, current }) {
        const choice = connections.choose(wanted, current)
        router.adapterOf(choice.connection)
        keys.require(choice.connection, connections.entry(choice.connection))
        return choice
      },
      info: choice => router.info(choice),
      async directory({ config: other } = {}) {
        const { createDirectory, directoryFor } = await import('./directory.ts')
        const all = { ...deps, router, mask: secrets.mask, warn: host.warn }
        return other === undefined ? createDirectory(all) : directoryFor(all, other)
      },
      learn: windowLearner({ router, list: async id => (await models.directory()).models({ id }) }),
      ask: ask => fallback.ask(ask, askOne),
      searchUrl: ({ settings }) => connections.searchUrl(settings),
      async search(request) {
        const choice = connections.choose({}, request.session.settings)
        const url = connections.searchUrl(choice)
        if (!url) throw new Error(`The server of ${choice.connection} has no web search.`)
        return (await import('./anthropic/search.ts')).searchOnServer(request, { choice, url, askOne })
      },
    }
    const fallback = new Fallback(connections, models)
    models.addAdapter({
      name: DEFAULT_ADAPTER,
      ask: async attempt => (await import('./chat/adapter.ts')).askChat(attempt),
    })
    models.addAdapter({
      name: 'anthropic',
      ask: async attempt => (await import('./anthropic/adapter.ts')).askMessages(attempt),
    })
    models.addAdapter({
      name: 'openai_responses',
      ask: async attempt => (await import('./responses/adapter.ts')).askResponses(attempt),
    })
    return { models }
  },
})
