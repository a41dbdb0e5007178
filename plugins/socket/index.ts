import { once } from 'node:events'
import { chmodSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { hostSocketPath, withSocketAddress } from '../../lib/unix-socket.ts'
import type { Visitors } from './visitors.ts'

export default definePlugin({
  needs: ['store', 'sessions', 'agent', 'client'],
  uses: ['history'],
  config: z.strictObject({
    /** This Host has no front end of its own: it opens sessions for clients, and exits once idle. */
    detached: z.boolean().default(false),
  }),
  setup(context, { detached }) {
    const { host, store, onDispose } = context
    const path = hostSocketPath(host.home, store.hostId)
    let loading: Promise<Visitors> | undefined
    const visitors = (): Promise<Visitors> => {
      loading ??= import('./visitors.ts').then(({ Visitors }) => new Visitors({ ...context, detached }))
      return loading
    }

    const server = createServer(async (socket: Socket) => {
      socket.on('error', () => {})
      ;(await visitors()).admit(socket)
    })

    async function listen(): Promise<void> {
      await once(
        withSocketAddress(path, address => server.listen({ path: address, exclusive: true })),
        'listening',
      )
      chmodSync(path, 0o600)
      if (!detached) return void server.unref()
      await visitors()
      host.stdout.write(`${store.hostId}\n`)
    }

    host.hooks.ready.tapPromise('socket', () =>
      listen().catch(cause => {
        const message = `Cannot listen at ${path} (${messageOf(cause)}), so no other client can reach this session.`
        const error = new DscodeError('SOCKET_FAILED', { message, hint: 'Keep DSCODE_HOME on a local disk.', cause })
        if (detached) throw error
        host.warn(error.message)
      }),
    )
    host.hooks.stopping.tap({ name: 'socket', stage: -1 }, () => {
      server.close()
      rmSync(path, { force: true })
    })
    onDispose(async () => (await loading)?.dismiss())
  },
})
