import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { isRecord } from '../../lib/records.ts'
import type { Launch } from './dependencies.ts'

export default definePlugin({
  needs: ['hosts', 'sessions', 'trust'],
  uses: ['history'],
  config: z.strictObject({
    /** Set by `dscode acp --login`: run `dscode init` instead of serving an editor. */
    login: z.boolean().default(false),
    /** Set by the command line: the flags for the Hosts that it starts. */
    launch: z.custom<Launch>(isRecord).default({ hostFlags: [] }),
  }),
  setup({ host, hosts, sessions, trust, history }, { login, launch }) {
    host.hooks.ready.tapPromise('acp', async () => {
      if (login) return host.exit({ code: await (await import('./login.ts')).runInit() })
      const { serve } = await import('./server.ts')
      await serve({ host, hosts, sessions, trust, history, launch })
      host.exit({ code: 0 })
    })
  },
})
