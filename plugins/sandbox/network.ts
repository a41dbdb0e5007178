import { closeSync, openSync } from 'node:fs'
import type { Environment } from '../processes/api.ts'
import type { ProxyOptions } from './proxy/index.ts'
import { socketName, startRelay } from './supervisor/relay.ts'

export type ProxyRules = Omit<ProxyOptions, 'listen'>

export interface Network {
  /** The ports that commands may connect to. The first is the proxy's. */
  ports: number[]
  env: Environment
  /** Call it before the first command, and best while the sandbox starts. */
  open(): Promise<void>
  close(): Promise<void>
}

/** Below the ephemeral range, and no common server's default. */
const PRIVATE_PROXY_PORT = 29_128
const LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0,.localhost'

/** For a sandbox that shares the machine's loopback. */
export async function sharedNetwork(ports: number[], rules: ProxyRules): Promise<Network> {
  const { startProxy } = await import('./proxy/index.ts')
  const { port = 0, close } = await startProxy({ ...rules, listen: { port: 0 } })
  return { ports: [port, ...ports], env: proxyVariables(port), async open() {}, close }
}

/** For a sandbox with a loopback of its own. Each port is a Unix socket in `folder`, which the supervisor relays. */
export function relayedNetwork(ports: number[], rules: ProxyRules, folder: string): Network {
  let proxyPort = PRIVATE_PROXY_PORT
  while (ports.includes(proxyPort)) proxyPort++
  // A socket's path may be only about 100 bytes long, and the folder's may be longer.
  const handle = process.platform === 'linux' ? openSync(folder, 'r') : undefined
  const pathOf = (port: number): string => `${handle ? `/proc/self/fd/${handle}` : folder}/${socketName(port)}`
  const stops: (() => unknown)[] = []
  return {
    ports: [proxyPort, ...ports],
    env: proxyVariables(proxyPort),
    async open() {
      const { startProxy } = await import('./proxy/index.ts')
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
