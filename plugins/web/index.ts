import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { WebServer } from './server/server.ts'

export default definePlugin({
  needs: ['service', 'sessions', 'hosts', 'trust'],
  uses: ['history', 'providers', 'skills', 'packages', 'mcp', 'automations'],
  config: z.strictObject({
    port: z.int().min(0).max(65535).default(7433),
    linkSeconds: z.number().positive().max(3600).default(120),
  }),
  setup(parts, config) {
    let server: Promise<WebServer> | undefined
    const close = async (): Promise<boolean> => (await server)?.close() ?? false
    parts.service.addMethod({
      name: 'web.open',
      async run(request) {
        const { history } = parts
        if (!history) {
          const message = 'The "history" row is off, and the web page cannot list sessions without it.'
          throw new DscodeError('ROW_OFF', { message, hint: 'Turn it on, then run "dscode service restart".' })
        }
        server ??= import('./server/server.ts').then(({ WebServer }) => new WebServer({ ...parts, history }, config))
        return (await server).open(request)
      },
    })
    parts.service.addMethod({ name: 'web.close', run: close })
    parts.host.hooks.stopping.tapPromise('web', async () => void (await close()))
  },
})
