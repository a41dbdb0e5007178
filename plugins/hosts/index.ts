import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Hosts } from './api.ts'

export default definePlugin({
  needs: ['sessions'],
  provides: ['hosts'],
  config: noConfig,
  setup(deps) {
    const hosts: Hosts = {
      open: async options => (await import('./reach.ts')).open(deps, options),
      join: async options => (await import('./reach.ts')).join(deps, options),
    }
    return { hosts }
  },
})
