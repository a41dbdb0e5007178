import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { pipeline } from 'node:stream/promises'
import { hostOf, isPrivateHost, portOf } from '../../../lib/address.ts'
import { PRIVATE_ADDRESS, type Resolve, type Route } from '../../../lib/dial.ts'
import { codeOf, DscodeError, messageOf } from '../../../lib/errors.ts'
import { openTunnel, sendRequest } from '../../../lib/outbound.ts'

export type RefusalReason = 'not-granted' | 'private-address' | 'closed-port'

export interface ProxyOptions {
  /** A Unix socket, or a port of the loopback; 0 picks a free one. */
  listen: { path: string } | { port: number }
  /** `signal` aborts when the command hangs up or the proxy closes. */
  allowHost(request: { host: string; signal: AbortSignal }): Promise<boolean>
  onRefused(refusal: { host: string; port: number; reason: RefusalReason }): void
  resolve?: Resolve | undefined
  /** Whether the user has allowed this host to have a private address. */
  isMirror?(host: string): boolean
}

export interface RunningProxy {
  port?: number
  /** Also ends every open connection. */
  close(): Promise<void>
}

const NOT_GRANTED = 'not-granted'
const BAD_REQUEST = 'bad-request'
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/

/** The only way out of the sandbox: an HTTP proxy to granted hosts. */
export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const sockets = new Set<Socket>()
  // A request may wait for as long as the user takes to answer.
  const server = createServer({ requestTimeout: 0 }, (request, response) => void forward(request, response, options))
  server.on('connect', (request, client: Socket, head) => void tunnel({ request, client, head }, options))
  server.on('connection', socket => {
    sockets.add(socket)
    socket.on('error', () => {}).on('close', () => sockets.delete(socket))
  })
  server.listen('path' in options.listen ? options.listen : { ...options.listen, host: '127.0.0.1' })
  await once(server.unref(), 'listening')
  const address = server.address()
  return {
    ...(address && typeof address === 'object' && { port: address.port }),
    async close() {
      const closed = new Promise(done => server.close(done))
      for (const socket of sockets) socket.destroy()
      await closed
    },
  }
}

type Open<Connection> = (route: Pick<Route, 'resolve' | 'isMirror'>) => Promise<Connection>

/** Stands in for a server on the machine's loopback that commands may not reach. Returns what stops it. */
export async function startRefuser({
  path,
  port,
  onRefused,
}: Pick<ProxyOptions, 'onRefused'> & { path: string; port: number }): Promise<() => void> {
  const text = `dscode sandbox: --allow-port ${port} opens this port.\n`
  const server = createServer((_request, response) => response.writeHead(403, { connection: 'close' }).end(text))
  server.on('connection', () => onRefused({ host: 'localhost', port, reason: 'closed-port' }))
  await once(server.listen(path).unref(), 'listening')
  return () => server.close().closeAllConnections()
}

interface Connect {
  request: IncomingMessage
  client: Socket
  head: Buffer
}

async function tunnel({ request, client, head }: Connect, options: ProxyOptions): Promise<void> {
  const signal = abortsOnClose(client)
  const hangUp = () => client.destroy()
  client.once('end', hangUp)
  try {
    const url = parseTarget(`https://${request.url}`, 'https:')
    const open: Open<Socket> = route => openTunnel({ ...route, host: hostOf(url), port: portOf(url), signal })
    const remote = await admit({ url, signal, open }, options)
    client.off('end', hangUp).write('HTTP/1.1 200 Connection established\r\n\r\n')
    client.on('close', () => remote.destroy())
    remote.on('error', hangUp).write(head)
    client.pipe(remote).pipe(client)
  } catch (error) {
    const { status, text } = failureOf(error)
    client.end(
      `HTTP/1.1 ${status} ${status === 403 ? 'Refused by dscode' : 'Failed'}\r\nconnection: close\r\n\r\n${text}`,
    )
    client.resume()
  }
}

async function forward(request: IncomingMessage, response: ServerResponse, options: ProxyOptions): Promise<void> {
  const signal = abortsOnClose(response)
  try {
    const url = parseTarget(request.url ?? '', 'http:')
    const outbound = { url, method: request.method ?? 'GET', headers: endToEnd(request.headers), body: request, signal }
    const answer = await admit({ url, signal, open: route => sendRequest({ ...outbound, ...route }) }, options)
    const { 'transfer-encoding': _framing, ...headers } = endToEnd(answer.headers)
    await pipeline(answer, response.writeHead(answer.statusCode ?? 502, headers))
  } catch (error) {
    if (response.headersSent) return void response.destroy()
    const { status, text } = failureOf(error)
    response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(text)
  }
}

/** The grant comes first, since even a DNS lookup carries the name out of the machine. */
async function admit<Connection>(
  { url, signal, open }: { url: URL; signal: AbortSignal; open: Open<Connection> },
  options: ProxyOptions,
): Promise<Connection> {
  const { allowHost, onRefused, resolve } = options
  const host = hostOf(url)
  const isMirror = options.isMirror?.(host)
  try {
    // No answer could let a plainly private host through, unless a resolver vouches for it.
    const isHopeless = !resolve && !isMirror && isPrivateHost(host)
    if (isHopeless || (await allowHost({ host, signal }))) return await open({ resolve, isMirror })
    throw new DscodeError(NOT_GRANTED, { message: `${host} is not granted.`, hint: `--allow-host ${host} grants it.` })
  } catch (error) {
    const reason = codeOf(error)
    if (reason === NOT_GRANTED || reason === PRIVATE_ADDRESS) onRefused({ host, port: portOf(url), reason })
    throw error
  }
}

function parseTarget(text: string, protocol: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  // A URL's host may hold `*` and quotes, which have no place in a grant or a question.
  if (url?.protocol === protocol && /^[\w.:-]{1,253}$/.test(hostOf(url))) return url
  throw new DscodeError(BAD_REQUEST, { message: 'This proxy takes CONNECT, or a whole http:// URL.' })
}

function failureOf(error: unknown): { status: number; text: string } {
  const statuses: Record<string, number> = { [BAD_REQUEST]: 400, [NOT_GRANTED]: 403, [PRIVATE_ADDRESS]: 403 }
  return { status: statuses[codeOf(error) ?? ''] ?? 502, text: `dscode sandbox: ${messageOf(error)}\n` }
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)))
}

function abortsOnClose(stream: Socket | ServerResponse): AbortSignal {
  const controller = new AbortController()
  stream.once('close', () => controller.abort())
  return controller.signal
}
