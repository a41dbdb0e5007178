import { closeSync, openSync } from 'node:fs'
import type { Environment } from '../processes/api.ts'
import { type ProxyOptions, startProxy } from './proxy/index.ts'
import { socketName, startRelay } from './supervisor/relay.ts'

export type ProxyRules = Omit<ProxyOptions, 'listen'>

export interface Network {
  /** The ports that commands may connect to. The first is the proxy's. */
  ports: number[]
  env: Environment
  close(): Promise<void>
}

/** Below the ephemeral range, and no common server's default. */
const PRIVATE_PROXY_PORT = 29_128
const LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0,.localhost'

/** For a sandbox that shares the machine's loopback. */
export async function sharedNetwork(ports: number[], rules: ProxyRules): Promise<Network> {
  const { port = 0, close } = await startProxy({ ...rules, listen: { port: 0 } })
  return { ports: [port, ...ports], env: proxyVariables(port), close }
}

/** For a sandbox with a loopback of its own. Each port is a Unix socket in `folder`, which the supervisor relays. */
export async function relayedNetwork(ports: number[], rules: ProxyRules, folder: string): Promise<Network> {
  let proxyPort = PRIVATE_PROXY_PORT
  while (ports.includes(proxyPort)) proxyPort++
  // A socket's path may be only about 100 bytes long, and the folder's may be longer.
  const handle = process.platform === 'linux' ? openSync(folder, 'r') : undefined
  const pathOf = (port: number): string => `${handle ? `/proc/self/fd/${handle}` : folder}/${socketName(port)}`
  const proxy = await startProxy({ ...rules, listen: { path: pathOf(proxyPort) } })
  const stops = await Promise.all(
    ports.map(port => startRelay({ from: { path: pathOf(port) }, to: { host: 'localhost', port } })),
  )
  return {
    ports: [proxyPort, ...ports],
    env: proxyVariables(proxyPort),
    async close() {
      for (const stop of stops) stop()
      await proxy.close()
      if (handle) closeSync(handle)
    },
  }
}

function proxyVariables(port: number): Environment {
  const url = `http://127.0.0.1:${port}`
  const names = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY']
  return { ...Object.fromEntries(names.map(name => [name, url])), NO_PROXY: LOOPBACK, no_proxy: LOOPBACK }
}
