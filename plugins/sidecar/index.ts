import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { Order } from './cli.ts'

export default definePlugin({
  needs: ['store', 'trust', 'secrets', 'models', 'processes', 'bridge'],
  config: z.strictObject({
    /** Codex CLI, with any leading arguments. */
    command: z.array(z.string().min(1)).min(1).default(['codex']),
    /** The connection to ask. It must serve the profiles' models under those names. */
    connection: z.string().min(1).default('deepseek'),
    /** The time limit of each turn. */
    timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).default(1800),
    /** Set by the command line: the task and its flags. */
    order: z.custom<Order>().default({ words: [] }),
  }),
  setup(context, config) {
    context.host.hooks.ready.tapPromise('sidecar', async () => {
      const { runCommand } = await import('./command.ts')
      context.host.exit({ code: await runCommand({ ...context, config }) })
    })
  },
})
