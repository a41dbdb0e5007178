import { rmSync } from 'node:fs'
import { createServer } from 'node:net'
import * as z from 'zod'
import { Peer } from '../../client/rpc.ts'
import type { PluginContext } from '../../host/api.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Registry } from '../../lib/registry.ts'
import { STAGE } from '../../lib/stages.ts'
import { hostSocketPath, listenPrivately } from '../../lib/unix-socket.ts'
import type { Store } from '../store/api.ts'
import type { Service } from './api.ts'
import { takeClaim } from './claim.ts'

export type Method = (parameters: unknown) => unknown

interface Dependencies extends Pick<PluginContext, 'host' | 'onDispose'> {
  store: Store
  service: Service
  methods: Registry<Method>
}

/** Makes this Host the service, once all of its rows have started. */
export function serve(deps: Dependencies): void {
  const { host, store, service, methods } = deps
  methods.add('service.ping', () => true)
  methods.add('service.stop', () => void setImmediate(host.exit, { code: 0 }))
  methods.add('service.missingVariables', names =>
    z
      .array(z.string())
      .parse(names)
      .filter(name => !process.env[name]),
  )

  host.hooks.ready.tapPromise({ name: 'service', stage: STAGE.prepareFrontEnd }, async () => {
    // The first is the user's own overlay, which every start applies.
    takeClaim(store, host.overlayFiles.slice(1))
    for (const warning of host.warnings) service.log(warning)
    host.hooks.warning.tap('service', service.log)
    host.hooks.stopped.tap('service', ({ error }) =>
      service.log(error === undefined ? 'The service stopped.' : `The service failed: ${messageOf(error)}`),
    )
    service.log(`The service started, as process ${process.pid}.`)
    await service.hooks.serve.promise()
    await listen(deps)
  })
}

async function listen({ host, store, methods, onDispose }: Dependencies): Promise<void> {
  const path = hostSocketPath(host.home, store.hostId)
  const server = createServer(socket => new Peer(socket, { otherwise: (name, params) => find(methods, name)(params) }))
  onDispose(() => {
    server.close()
    rmSync(path, { force: true })
  })
  await listenPrivately(server, path)
}

function find(methods: Registry<Method>, name: string): Method {
  const method = methods.get(name)
  if (method) return method
  const hint = 'If you have enabled a row or upgraded dscode since it started, run "dscode service restart".'
  throw new DscodeError('SERVICE_METHOD_UNKNOWN', { message: `The service cannot do "${name}".`, hint })
}
