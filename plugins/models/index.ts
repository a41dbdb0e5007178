import { AsyncSeriesHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError } from '../../lib/errors.ts'
import { Registry } from '../../lib/registry.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Adapter, Ask, ModelChoice, Models } from './api.ts'
import { askWithRetries, type Route } from './ask.ts'
import { config } from './config.ts'
import { Connections, DEFAULT_ADAPTER } from './connections.ts'

export default definePlugin({
  needs: ['secrets'],
  provides: ['models'],
  config,
  setup({ secrets }, config) {
    const connections = new Connections(config, process.env)
    for (const key of connections.keys()) secrets.add(key)

    const adapters = new Registry<Adapter>('model adapter')
    adapters.add(DEFAULT_ADAPTER, {
      name: DEFAULT_ADAPTER,
      ask: async attempt => (await import('./chat/adapter.ts')).askChat(attempt),
    })

    function routeTo(choice: ModelChoice): Route {
      const connection = connections.open(choice.connection)
      const adapter = adapters.get(connection.adapter)
      if (adapter)
        return { adapter, connection, entry: connections.entry(connection.id), info: connections.info(choice) }
      const known = adapters.sorted().map(({ name }) => name)
      const message = `The connection ${connection.id} needs the adapter "${connection.adapter}": add its plugin, or use one of ${known.join(', ')}.`
      throw new DscodeError('MODEL_ADAPTER_UNKNOWN', { message })
    }

    const hooks = { ask: new AsyncSeriesHook<[Ask]>(['ask']) }
    const models: Models = {
      hooks,
      addAdapter: adapter => adapters.add(adapter.name, adapter),
      resolve({ wanted, current }) {
        const choice = connections.choose(wanted, current)
        routeTo(choice)
        return choice
      },
      info: choice => connections.info(choice),
      async ask(ask) {
        await unlessAborted(ask.signal, hooks.ask.promise(ask))
        return askWithRetries(ask, routeTo(ask.request), config, secrets)
      },
    }
    return { models }
  },
})
