import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Hosts } from './api.ts'

export default definePlugin({
  needs: ['sessions'],
  provides: ['hosts'],
  config: noConfig,
  setup(parts) {
    const hosts: Hosts = {
      open: async options => (await import('./reach.ts')).open(parts, options),
      join: async options => (await import('./reach.ts')).join(parts, options),
    }
    return { hosts }
  },
})
