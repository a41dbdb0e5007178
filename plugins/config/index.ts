import { join } from 'node:path'
import { SyncWaterfallHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { ConfigChange, UserConfig } from './api.ts'

export default definePlugin({
  provides: ['config'],
  config: noConfig,
  setup({ host }) {
    const file = join(host.home, 'config.yml')
    const saved = async () => new (await import('./saved.ts')).SavedConfig({ home: host.home, file })
    const config: UserConfig = {
      file,
      hooks: { change: new SyncWaterfallHook<[ConfigChange[]]>(['changes']) },
      get: async key => (await saved()).get(key),
      set: change => config.setAll([change]),
      setAll: async changes => (await saved()).setAll(config.hooks.change.call([...changes])),
      removeRow: async ({ id }) => (await saved()).removeRow(id),
    }
    return { config }
  },
})
