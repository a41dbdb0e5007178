import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Attempts } from './api.ts'

export default definePlugin({
  needs: ['agent', 'processes', 'secrets', 'tools'],
  // It cannot work without the first three, but turning one of them off must not stop every other command.
  uses: ['goals', 'permissions', 'transactions', 'history', 'limits'],
  provides: ['attempts'],
  config: noConfig,
  setup(context) {
    let loading: Promise<Attempts> | undefined
    const load = (): Promise<Attempts> =>
      (loading ??= import('./service.ts').then(({ createAttempts }) => createAttempts(context)))
    const attempts: Attempts = { run: async contest => (await load()).run(contest) }
    return { attempts }
  },
})
