import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Backup } from './api.ts'
import { restoredAt } from './layout.ts'

export default definePlugin({
  provides: ['backup'],
  config: noConfig,
  setup({ host: { home } }) {
    const backup: Backup = {
      create: async options => (await import('./create.ts')).create(home, options),
      restore: async ({ folder }) => (await import('./restore.ts')).restore(home, folder),
      restoredAt: () => restoredAt(home),
    }
    return { backup }
  },
})
