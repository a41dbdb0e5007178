import { AsyncSeriesBailHook, AsyncSeriesHook } from 'tapable'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type { History } from './api.ts'
import { addSlashCommands } from './slash.ts'
import { sweep } from './sweep.ts'
import { migrations, set, titleFromPrompt, titleOf } from './tables.ts'

export default definePlugin({
  needs: ['store', 'sessions'],
  uses: ['agent', 'commands'],
  provides: ['history'],
  config: z.strictObject({
    /**
     * The long tool outputs saved for a session are removed once it has been unused for this many days. The session
     * stays.
     */
    outputDays: z.number().positive().default(90),
  }),
  setup({ host, store, sessions, agent, commands }, { outputDays }) {
    store.migrate({ owner: 'history', migrations })
    const deps = { host, store, sessions }
    const history: History = {
      hooks: { delete: new AsyncSeriesBailHook(['session']), deleted: new AsyncSeriesHook(['session']) },
      list: async (options = {}) => (await import('./list.ts')).list(deps, options),
      get: async id => (await import('./summary.ts')).summaryOf(deps, id),
      workspaces: async () => sessions.workspaces(),
      usage: async id => (await import('./summary.ts')).usageOf(deps, id),
      rename: async options => (await import('./rename.ts')).rename(deps, options),
      archive: async ({ id, archived }) => set(store, sessions.find(id).id, 'archived', Number(archived)),
      fork: async ({ id }) => (await import('./fork.ts')).fork(deps, id),
      pack: async (id, options) => (await import('./transfer/pack.ts')).pack(deps, id, options?.mask),
      unpack: async options => (await import('./transfer/unpack.ts')).unpack(deps, options),
      delete: async ({ id }) => (await import('./delete.ts')).deleteSession(deps, id, history.hooks),
      checkDelete: async ({ id }) => (await import('./delete.ts')).checkDelete(deps, id),
      hold({ id, key, reason }) {
        store.sql('INSERT OR REPLACE INTO history_holds VALUES (?, ?, ?)').run(sessions.find(id).id, key, reason)
      },
      release({ id, key }) {
        store.sql('DELETE FROM history_holds WHERE session_id = ? AND key = ?').run(id, key)
      },
    }
    sessions.hooks.commit.tap('history', ({ type, data }, { id }) => {
      if (type === 'inbox') titleFromPrompt(store, id, data.content.find(part => part.type === 'text')?.text ?? '')
    })
    if (commands) addSlashCommands(commands, history)
    if (agent) {
      agent.addFacts(({ id }) => ({ title: titleOf(store, id) }))
      host.hooks.stopping.tapPromise('history', () => sweep(deps, outputDays))
    }
    return { history }
  },
})
