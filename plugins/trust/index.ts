import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Trust } from './api.ts'

const migrations = ['CREATE TABLE trusted_workspaces (path TEXT PRIMARY KEY, trusted_at INTEGER NOT NULL) STRICT']

export default definePlugin({
  needs: ['store'],
  provides: ['trust'],
  config: noConfig,
  setup({ store }) {
    store.migrate({ owner: 'trust', migrations })
    const trust: Trust = {
      isTrusted: workspace => store.sql('SELECT 1 FROM trusted_workspaces WHERE path = ?').get(workspace) !== undefined,
      record(workspace) {
        store.sql('INSERT OR IGNORE INTO trusted_workspaces VALUES (?, ?)').run(workspace, Date.now())
      },
    }
    return { trust }
  },
})
