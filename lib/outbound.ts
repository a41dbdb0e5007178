import { type IncomingMessage, type OutgoingHttpHeaders, type RequestOptions, request } from 'node:http'
import type { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { hostOf, portOf } from './address.ts'
import { dial, locate, type Route, type Target } from './dial.ts'
import { proxyFor, type UserProxy } from './proxy-choice.ts'
import { connectToProxy, loginHeader, loginRefused, secured, tunnelThrough } from './proxy-tunnel.ts'

/** Opens a connection to a public host, through the user's proxy for HTTPS if there is one. */
export async function openTunnel(route: Route): Promise<Socket> {
  const way = await wayTo(route, 'https:')
  return 'socket' in way ? way.socket : tunnelThrough(way.proxy, route, route.signal)
}

export interface Outbound extends Omit<Route, keyof Target> {
  url: URL
  method: string
  headers: OutgoingHttpHeaders
  body?: Readable
}

/** Makes one request to a public host, on a connection of its own. */
export async function sendRequest({ url, method, headers, body, ...rest }: Outbound): Promise<IncomingMessage> {
  const route = { ...rest, host: hostOf(url), port: portOf(url) }
  const { signal } = route
  const options = { method, path: url.pathname + url.search, signal, headers: { ...headers, host: url.host } }
  if (url.protocol === 'https:') return exchange(secured(await openTunnel(route), route.host), options, body)
  const way = await wayTo(route, 'http:')
  if ('socket' in way) return exchange(way.socket, options, body)
  const { proxy } = way
  if (proxy.kind === 'socks5') return exchange(await tunnelThrough(proxy, route, signal), options, body)
  // Many HTTP proxies open tunnels to port 443 alone, so a plain request is handed to them whole.
  const whole = { ...options, path: url.origin + options.path, headers: { ...options.headers, ...loginHeader(proxy) } }
  const response = await exchange(await connectToProxy(proxy, signal), whole, body)
  if (response.statusCode !== 407) return response
  response.destroy()
  throw loginRefused(proxy)
}

async function wayTo(route: Route, protocol: string): Promise<{ socket: Socket } | { proxy: UserProxy }> {
  const proxy = proxyFor({ ...route, protocol })
  const resolution = await locate(route, { proxied: Boolean(proxy) })
  return resolution ? { socket: await dial(route, resolution) } : { proxy: proxy as UserProxy }
}

function exchange(socket: Socket, options: RequestOptions, body: Readable | undefined): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const sent = request({ ...options, createConnection: () => socket }, resolve).on('error', reject)
    if (body) body.pipe(sent)
    else sent.end()
  })
}
