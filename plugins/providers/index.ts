import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { ConfigChange } from '../config/api.ts'
import type { Providers } from './api.ts'

export default definePlugin({
  needs: ['models'],
  uses: ['config', 'agent', 'commands'],
  provides: ['providers'],
  config: noConfig,
  setup({ config, models, agent, commands }) {
    config?.hooks.change.tap('providers', withConnectionOfModel)
    if (agent && commands) {
      commands.add({
        name: 'model',
        description: 'Show or change the model',
        usage: '[ID | CONNECTION/ID]',
        run: async context => (await import('./slash.ts')).modelCommand({ agent, models }, context),
      })
      commands.add({
        name: 'effort',
        description: 'Show or change how hard the model thinks',
        usage: '[LEVEL]',
        run: async context => (await import('./slash.ts')).effortCommand({ agent, models }, context),
      })
    }
    const saved = async (): Promise<Providers> => (await import('./saved.ts')).savedProviders({ config, models })
    const providers: Providers = {
      templates: async () => (await saved()).templates(),
      list: async () => (await saved()).list(),
      set: async change => (await saved()).set(change),
      remove: async options => (await saved()).remove(options),
      models: async options => (await saved()).models(options),
      test: async options => (await saved()).test(options),
      key: async options => (await saved()).key(options),
    }
    return { providers }
  },
})

/** A default model saved as `CONNECTION/ID` means what it means to --model, which a saved connection would prevent. */
function withConnectionOfModel(changes: ConfigChange[]): ConfigChange[] {
  const changeOf = (key: string) => changes.find(({ row, path }) => row === 'models' && path.join('.') === key)
  const namesConnection = String(changeOf('model')?.value).includes('/') && !changeOf('connection')
  return namesConnection ? [...changes, { row: 'models', path: ['connection'], value: undefined }] : changes
}
