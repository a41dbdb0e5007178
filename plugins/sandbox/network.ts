import { closeSync, openSync } from 'node:fs'
import { DscodeError } from '../../lib/errors.ts'
import type { Environment } from '../processes/api.ts'
import type { ProxyOptions } from './proxy/index.ts'
import { listeningPorts, socketName, startRelay } from './supervisor/relay.ts'

export type ProxyRules = Omit<ProxyOptions, 'listen'>

export interface Network {
  /** The ports that commands may connect to. The first is the proxy's. */
  ports: number[]
  /** Those that the supervisor relays. */
  relayed: number[]
  env: Environment
  /** Call it before the first command, and best while the sandbox starts. */
  open(): Promise<void>
  close(): Promise<void>
}

/** Below the ephemeral range, and no common server's default. */
const PRIVATE_PROXY_PORT = 29_128
/** On the machine's own loopback, each sandbox's proxy takes one of these, and the sandbox is denied the others. */
export const SHARED_PROXY_PORTS = Array.from({ length: 64 }, (_, index) => PRIVATE_PROXY_PORT + index)
const FIRST_UNPRIVILEGED_PORT = 1024
const LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0,.localhost'

/** For a sandbox that shares the machine's loopback. */
export async function sharedNetwork(ports: number[], rules: ProxyRules): Promise<Network> {
  const { startProxy } = await import('./proxy/index.ts')
  for (const port of SHARED_PROXY_PORTS) {
    const proxy = await startProxy({ ...rules, listen: { port } }).catch(() => undefined)
    if (proxy)
      return { ports: [port, ...ports], relayed: [], env: proxyVariables(port), async open() {}, close: proxy.close }
  }
  const message = `The sandbox's proxy needs one of the ports ${SHARED_PROXY_PORTS[0]} to ${SHARED_PROXY_PORTS.at(-1)}, and none is free.`
  throw new DscodeError('PROXY_NO_PORT', { message, hint: 'Close some sessions.' })
}

/**
 * For a sandbox with a loopback of its own. Each port is a Unix socket in `folder`, which the supervisor relays.
 * `registries` are ports that package managers will try. They retry a closed one for minutes, so those get a refusal.
 */
export function relayedNetwork(
  ports: number[],
  rules: ProxyRules,
  { folder, registries }: { folder: string; registries: number[] },
): Network {
  const inUse = registries.length > 0 ? listeningPorts() : []
  const refused = registries.filter(
    port => inUse.includes(port) && !ports.includes(port) && port >= FIRST_UNPRIVILEGED_PORT,
  )
  let proxyPort = PRIVATE_PROXY_PORT
  while ([...ports, ...refused].includes(proxyPort)) proxyPort++
  // A socket's path may be only about 100 bytes long, and the folder's may be longer.
  const handle = process.platform === 'linux' ? openSync(folder, 'r') : undefined
  const pathOf = (port: number): string => `${handle ? `/proc/self/fd/${handle}` : folder}/${socketName(port)}`
  const stops: (() => unknown)[] = []
  return {
    ports: [proxyPort, ...ports],
    relayed: [proxyPort, ...ports, ...refused],
    env: proxyVariables(proxyPort),
    async open() {
      const { startProxy, startRefuser } = await import('./proxy/index.ts')
      for (const port of refused) stops.push(await startRefuser({ ...rules, port, path: pathOf(port) }))
      stops.push((await startProxy({ ...rules, listen: { path: pathOf(proxyPort) } })).close)
      for (const port of ports) {
        stops.push(await startRelay({ from: { path: pathOf(port) }, to: { host: 'localhost', port } }))
      }
    },
    async close() {
      await Promise.all(stops.map(stop => stop()))
      if (handle) closeSync(handle)
    },
  }
}

function proxyVariables(port: number): Environment {
  const url = `http://127.0.0.1:${port}`
  const names = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY']
  return { ...Object.fromEntries(names.map(name => [name, url])), NO_PROXY: LOOPBACK, no_proxy: LOOPBACK }
}
