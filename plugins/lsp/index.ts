import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { observeCalls } from '../../kit/observe-calls.ts'
import { serverEntries } from '../../lib/language-servers.ts'
import type {} from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Ledger } from './ledger.ts'

export default definePlugin({
  name: 'lsp',
  needs: ['tools', 'secrets', 'permissions', 'processes', 'trust', 'agent'],
  config: z.strictObject({
    /** Changes a known language server, or adds one, by name. These win over the known ones. */
    servers: serverEntries.default({}),
    /**
     * The longest wait for a server before a change, and again after it. Its first answer gets three times as long.
     */
    waitSeconds: z.number().positive().max(60).default(5),
    /** How long an unused server keeps running. */
    idleSeconds: z.number().positive().max(86_400).default(300),
    /** How many servers run at once in one Host. The one that was needed longest ago makes room. */
    maxServers: z.int().positive().default(4),
  }),
  async setup(context, config) {
    const { tools, agent, secrets, onDispose } = context
    const [{ Pool }, { ErrorObserver }, { lspTool }] = await Promise.all([
      import('./pool.ts'),
      import('./observer.ts'),
      import('./tool.ts'),
    ])
    const pool = new Pool(context, config)
    onDispose(() => pool.stop())
    const ledgersOf = new WeakMap<Session, Map<string, Ledger>>()
    observeCalls(tools, {
      name: 'lsp',
      wants: ({ action }) => action.effect === 'write' || action.effect === 'execute',
      async start(session) {
        const ledgers = ledgersOf.get(session) ?? new Map()
        ledgersOf.set(session, ledgers)
        return new ErrorObserver({ session, pool, secrets, ledgers })
      },
    })

    // Decided once, as soon as servers may run, since a change of tools loses the provider's cache.
    const offers = new WeakMap<Session, boolean>()
    async function decide(session: Session): Promise<void> {
      if (!offers.has(session) && (await pool.mayRun(session))) offers.set(session, pool.hasWork(session))
    }
    agent.hooks.open.tapPromise('lsp', decide)
    agent.hooks.turnStart.tapPromise('lsp', ({ session }) => decide(session))
    const tool = lspTool(pool, secrets)
    tools.addSource(session => (offers.get(session) ? [tool] : []))
  },
})
