import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { isRecord } from '../../lib/records.ts'
import type { Launch } from './dependencies.ts'

export default definePlugin({
  needs: ['hosts', 'sessions', 'trust'],
  uses: ['history'],
  config: z.strictObject({
    login: z.boolean().default(false),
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
