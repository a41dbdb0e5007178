import { readdirSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { basename, dirname, join } from 'node:path'
import * as z from 'zod'
import type { Exit } from '../../host/api.ts'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { STAGE } from '../../lib/stages.ts'
import { hostSocketPath, listenPrivately } from '../../lib/unix-socket.ts'
import type { Store } from '../store/api.ts'
import type { Clients } from './clients.ts'

export default definePlugin({
  needs: ['store', 'sessions', 'agent', 'client'],
  uses: ['history'],
  config: z.strictObject({
    /**
     * Set by dscode for a Host with no front end of its own, which opens sessions for clients and exits once idle.
     */
    detached: z.boolean().default(false),
  }),
  setup(context, { detached }) {
    const { host, store, onDispose } = context
    const path = hostSocketPath(host.home, store.hostId)
    let ending: Exit | undefined
    let loading: Promise<Clients> | undefined
    const clients = (): Promise<Clients> => {
      loading ??= import('./clients.ts').then(({ Clients }) => new Clients({ ...context, detached }))
      return loading
    }

    const server = createServer(async (socket: Socket) => {
      socket.on('error', () => {})
      const known = await clients()
      known.admit(socket)
    })

    async function listen(): Promise<void> {
      await listenPrivately(server, path)
      if (!detached) return void server.unref()
      await clients()
      host.stdout.write(`${store.hostId}\n`)
      removeDeadSockets(dirname(path), store)
    }

    host.hooks.ready.tapPromise('socket', () =>
      listen().catch(cause => {
        const message = `Cannot listen at ${path} (${messageOf(cause)}), so no other client can reach this session.`
        const error = new DscodeError('SOCKET_FAILED', { message, hint: 'Keep DSCODE_HOME on a local disk.', cause })
        if (detached) throw error
        host.warn(error.message)
      }),
    )
    host.hooks.stopping.tap({ name: 'socket', stage: STAGE.stopTakingWork }, exit => {
      ending = exit
      server.close()
      rmSync(path, { force: true })
    })
    onDispose(async () => (await loading)?.dismiss(ending))
  },
})

/** A Host that was killed could not remove its own. */
function removeDeadSockets(folder: string, store: Store): void {
  for (const name of readdirSync(folder).filter(name => name.endsWith('.sock'))) {
    if (!store.isHostAlive(basename(name, '.sock'))) rmSync(join(folder, name), { force: true })
  }
}
