import { Agent, type ClientRequestArgs, type RequestOptions } from 'node:http'
import type { Duplex } from 'node:stream'
import { hostOf, portOf } from '../../lib/address.ts'
import { poolFor } from '../../lib/pools.ts'
import { proxyFor, type UserProxy } from '../../lib/proxy-choice.ts'
import { secured, tunnelThrough } from '../../lib/proxy-tunnel.ts'

export interface Detour {
  /** The proxy, as messages name it. */
  label: string
  options: RequestOptions & { setUpSignal: AbortSignal | undefined }
}

/** Plain HTTP is tunnelled too: a proxy then buffers no stream, and its own errors cannot pass for the model's. */
class TunnelAgent extends Agent {
  readonly protocol: string
  readonly defaultPort: number
  readonly #proxy: UserProxy
  readonly #url: URL

  constructor(url: URL, proxy: UserProxy, keepAliveMs: number) {
    super({ keepAlive: true, timeout: keepAliveMs })
    this.protocol = url.protocol
    this.defaultPort = url.protocol === 'https:' ? 443 : 80
    this.#proxy = proxy
    this.#url = url
  }

  override createConnection(
    { setUpSignal }: ClientRequestArgs & Partial<Detour['options']>,
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    const host = hostOf(this.#url)
    tunnelThrough(this.#proxy, { host, port: portOf(this.#url) }, setUpSignal)
      .then(socket => (this.protocol === 'https:' ? secured(socket, host) : socket))
      .then(socket => done(null, socket), done as (error: Error) => void)
  }
}

/** How a request gets through the user's proxy. Undefined if it goes direct. */
export function detourFor(url: URL, keepAliveMs: number, signal: AbortSignal | undefined): Detour | undefined {
  // Some users set only HTTP_PROXY, and cannot reach their model without it.
  const proxy = proxyFor({ protocol: url.protocol, host: hostOf(url), port: portOf(url) }, 'HTTP_PROXY')
  if (!proxy) return undefined
  const agent = poolFor(JSON.stringify([url.origin, proxy]), () => new TunnelAgent(url, proxy, keepAliveMs))
  return { label: proxy.label, options: { agent, setUpSignal: signal } }
}
