import { join } from 'node:path'
import { definePlugin } from '../../host/plugin.ts'
import { childrenOf } from '../../lib/entries.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Transactions } from './api.ts'

export default definePlugin({
  needs: ['store', 'sessions'],
  provides: ['transactions'],
  config: noConfig,
  async setup({ host, store, sessions }) {
    const place = { home: host.home, folder: join(host.home, 'unfinished'), hostId: store.hostId }
    if (childrenOf(place.folder).length > 0) (await import('./recover.ts')).recover(place, { host, store, sessions })
    const transactions: Transactions = { begin: async () => (await import('./commit.ts')).begin(place) }
    return { transactions }
  },
})
