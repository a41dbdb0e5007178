import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'

/** Listens on a free loopback port until the test ends. */
export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  return (server.address() as AddressInfo).port
}

export const serve = (listener: RequestListener) => listen(createServer(listener))

/**
 * The source of a plugin that leads each named host to a loopback port. Any other host gets the first port without
 * being vouched for, so it is refused as private, and no name ever reaches a real DNS server.
 */
export const resolverPlugin = (ports: Record<string, number>) => `
  const ports = ${JSON.stringify(ports)}
  const resolve = ({ host }) =>
    ({ addresses: ['127.0.0.1'], port: ports[host] ?? Object.values(ports)[0], trusted: host in ports })
  export default { provides: ['resolver'], setup: () => ({ resolver: { resolve } }) }`
