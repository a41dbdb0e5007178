import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { WebServer } from './server/server.ts'

export default definePlugin({
  needs: ['service', 'sessions', 'hosts', 'trust'],
  uses: ['history', 'providers', 'skills', 'packages', 'mcp', 'automations', 'rewind'],
  config: z.strictObject({
    /** The port of the page. If it is taken, a free one is used; a taken `--port` is an error. */
    port: z.int().min(0).max(65535).default(7433),
    /** How long a sign-in link is valid. */
    linkSeconds: z.number().positive().max(3600).default(120),
    /** How long a Host stays once no browser tab is heard from. A hidden tab needs over 60. */
    holdSeconds: z.number().min(1).max(3600).default(90),
  }),
  setup(deps, config) {
    let server: Promise<WebServer> | undefined
    deps.service.addMethod({
      name: 'web.open',
      async run(request) {
        const { history } = deps
        if (!history) {
          const message = 'The "history" row is off, and the web page cannot list sessions without it.'
          throw new DscodeError('ROW_OFF', { message, hint: 'Turn it on, then run "dscode service restart".' })
        }
        server ??= import('./server/server.ts').then(({ WebServer }) => new WebServer({ ...deps, history }, config))
        return (await server).open(request)
      },
    })
    deps.service.addMethod({ name: 'web.close', run: async () => (await server)?.close() ?? false })
    deps.host.hooks.stopping.tapPromise('web', async () => (await server)?.leave())
  },
})
