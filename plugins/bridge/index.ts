import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { messageOf } from '../../lib/errors.ts'
import type { Bridge } from './api.ts'

export default definePlugin({
  needs: ['store', 'secrets', 'models'],
  // `limits` is named so that it starts wherever the bridge does, and holds it to the daily limit.
  uses: ['service', 'limits'],
  provides: ['bridge'],
  config: z.strictObject({
    /** Set by `dscode bridge`: listen in this Host. Otherwise only the background service does. */
    serve: z.boolean().default(false),
    /** The port on 127.0.0.1. 0 picks a free one. */
    port: z.int().min(0).max(65_535).default(12_359),
    /** The connection that answers the requests, if not your default one. */
    connection: z.string().min(1).optional(),
    /** The largest request that is accepted. */
    maxBodyMegabytes: z.number().positive().max(256).default(32),
  }),
  setup(context, config) {
    const { host, service, secrets } = context
    const deps = { ...context, config }

    async function share(say: (text: string) => void): Promise<void> {
      const { url, connection } = await (await import('./listen.ts')).share(deps)
      say(`The bridge serves the connection ${connection} at ${url}`)
    }
    if (config.serve) host.hooks.ready.tapPromise('bridge', () => share(text => host.stdout.write(`${text}\n`)))
    // A port that is taken must not keep the service's other work from running.
    else service?.hooks.serve.tapPromise('bridge', () => share(service.log).catch(error => host.warn(messageOf(error))))

    const bridge: Bridge = {
      defaultUrl: `http://127.0.0.1:${config.port}/v1`,
      token: async () => (await import('./token.ts')).loadToken({ home: host.home, secrets }),
      reach: async ({ connection }) => (await import('./listen.ts')).reach(deps, connection),
    }
    return { bridge }
  },
})
