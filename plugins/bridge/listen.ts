import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { PluginContext, Services } from '../../host/api.ts'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import type { Bridge, BridgeAddress } from './api.ts'
import { createHandler } from './routes.ts'
import { loadToken } from './token.ts'

interface Dependencies extends PluginContext, Pick<Services, 'store' | 'secrets' | 'models'> {
  config: { port: number; connection?: string; maxBodyMegabytes: number }
}

// Bridges are found here and never by trying a port, so the token is not sent to whatever else may listen on it.
const migrations = [
  'CREATE TABLE bridges (host_id TEXT PRIMARY KEY, url TEXT NOT NULL, connection TEXT NOT NULL) STRICT',
]

/** Listens as configured, and lets the home's other processes know. */
export async function share(deps: Dependencies): Promise<BridgeAddress> {
  const { store, config } = deps
  const address = await listen(deps, config)
  store.migrate({ owner: 'bridge', migrations })
  store.sql('INSERT INTO bridges VALUES (?, ?, ?)').run(store.hostId, address.url, address.connection)
  deps.onDispose(() => forget(store, store.hostId))
  return address
}

export async function reach(deps: Dependencies, connection: string): ReturnType<Bridge['reach']> {
  const { store } = deps
  store.migrate({ owner: 'bridge', migrations })
  const recorded = store
    .sql<{ hostId: string; url: string }>('SELECT host_id AS hostId, url FROM bridges WHERE connection = ?')
    .all(connection)
  for (const { hostId, url } of recorded) {
    if (store.isHostAlive(hostId)) return { url, connection, shared: true }
    forget(store, hostId)
  }
  return { ...(await listen(deps, { port: 0, connection })), shared: false }
}

function forget(store: Store, hostId: string): void {
  store.sql('DELETE FROM bridges WHERE host_id = ?').run(hostId)
}

async function listen(deps: Dependencies, wanted: { port: number; connection?: string }): Promise<BridgeAddress> {
  const { host, models, secrets, config, onDispose } = deps
  const directory = await models.directory()
  const connection = wanted.connection ?? directory.list().find(({ isDefault }) => isDefault)?.id ?? ''
  directory.validate(connection)
  await directory.key(connection)

  const token = await loadToken({ home: host.home, secrets })
  const { maxBodyMegabytes } = config
  const server = createServer(createHandler({ models, connection, token, maxBodyMegabytes }))
  await once(server.listen(wanted.port, '127.0.0.1'), 'listening').catch(cause => {
    const why = codeOf(cause) === 'EADDRINUSE' ? 'it is in use' : messageOf(cause)
    const hint = 'Choose another with --port or bridge.port.'
    throw new DscodeError('BRIDGE_PORT', { message: `The bridge cannot listen on port ${wanted.port}: ${why}.`, hint })
  })
  onDispose(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, connection }
}
