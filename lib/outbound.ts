import { once } from 'node:events'
import { type ClientRequest, request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http'
import { request as httpsRequest, type RequestOptions } from 'node:https'
import { isIP, type Socket } from 'node:net'
import { unescape as percentDecode } from 'node:querystring'
import { connect as connectTls } from 'node:tls'
import { hostOf, isListed, portOf, proxySetting } from './address.ts'
import { dial, locate, type Route, type Target } from './dial.ts'
import { DscodeError } from './errors.ts'

/** Opens a connection to a public host, through the user's `HTTPS_PROXY` if there is one. */
export async function openTunnel(route: Route): Promise<Socket> {
  const upstream = upstreamFor(route, 'HTTPS_PROXY')
  const resolution = await locate(route, { proxied: Boolean(upstream) })
  if (resolution) return dial(route, resolution)
  const path = `${isIP(route.host) === 6 ? `[${route.host}]` : route.host}:${route.port}`
  const sent = askUpstream(upstream as URL, { method: 'CONNECT', path, headers: { host: path }, signal: route.signal })
  const [{ statusCode }, socket, head] = (await once(sent.end(), 'connect')) as [IncomingMessage, Socket, Buffer]
  if (statusCode !== 200) {
    socket.destroy()
    throw new DscodeError('upstream-proxy', { message: `The proxy in HTTPS_PROXY answered ${statusCode} for ${path}.` })
  }
  socket.unshift(head)
  return socket
}

export interface Outbound extends Omit<Route, keyof Target> {
  url: URL
  method: string
  headers: OutgoingHttpHeaders
}

/** Begins one request to a public host, on a connection of its own. The caller sends the body and ends it. */
export async function openRequest({ url, method, headers, ...rest }: Outbound): Promise<ClientRequest> {
  const route = { ...rest, host: hostOf(url), port: portOf(url) }
  const path = url.pathname + url.search
  const options = { method, path, signal: route.signal, headers: { ...headers, host: url.host } }
  if (url.protocol === 'https:') {
    const socket = connectTls({ socket: await openTunnel(route), ...tlsNames(route.host) })
    return httpRequest({ ...options, createConnection: () => socket })
  }
  const upstream = upstreamFor(route, 'HTTP_PROXY')
  const resolution = await locate(route, { proxied: Boolean(upstream) })
  if (!resolution) return askUpstream(upstream as URL, { ...options, path: url.origin + path })
  const socket = await dial(route, resolution)
  return httpRequest({ ...options, createConnection: () => socket })
}

function tlsNames(host: string): { host: string; servername: string } {
  return { host, servername: isIP(host) ? '' : host }
}

function upstreamFor(target: Target, variable: 'HTTP_PROXY' | 'HTTPS_PROXY'): URL | undefined {
  const value = proxySetting(variable)
  if (!value || isListed(target, proxySetting('NO_PROXY'))) return undefined
  const url = value.includes('://') ? value : `http://${value}`
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url)
  throw new DscodeError('upstream-proxy', { message: `${variable} must be an http:// or https:// URL.` })
}

function askUpstream(proxy: URL, options: RequestOptions & { headers: OutgoingHttpHeaders }): ClientRequest {
  const login = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString('base64')
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) }
  const send = proxy.protocol === 'https:' ? httpsRequest : httpRequest
  return send({ ...options, ...tlsNames(hostOf(proxy)), port: portOf(proxy), headers, agent: false })
}
