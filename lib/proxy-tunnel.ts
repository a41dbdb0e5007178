import { once } from 'node:events'
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http'
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls, type TLSSocket } from 'node:tls'
import { isCertificateFault, TRUST_ADVICE } from './certificates.ts'
import type { Target } from './dial.ts'
import { codeOf, messageOf } from './errors.ts'
import { ProxyError, type UserProxy } from './proxy-choice.ts'

const PATIENCE_SECONDS = 30
const KEEP_ALIVE_PROBE_MS = 60_000

/** Has the proxy connect to a server, whose name it looks up itself. `signal` covers only the set-up. */
export function tunnelThrough(proxy: UserProxy, target: Target, signal?: AbortSignal): Promise<Socket> {
  const ask = proxy.kind === 'socks5' ? askBySocks : askByConnect
  return connectToProxy(proxy, signal, socket => ask(socket, proxy, target))
}

/** Connects to the proxy itself. Whatever fails here or in `greet` is reported as the proxy's. */
export async function connectToProxy(
  proxy: UserProxy,
  signal: AbortSignal | undefined,
  greet?: (socket: Socket) => Promise<void>,
): Promise<Socket> {
  signal?.throwIfAborted()
  const { host, port, kind } = proxy
  const socket = kind === 'https' ? connectTls({ ...tlsNames(host), port }) : connect({ host, port })
  socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_PROBE_MS)
  const giveUp = () => socket.destroy(new Error(`no answer in ${PATIENCE_SECONDS} s`))
  const timer = setTimeout(giveUp, PATIENCE_SECONDS * 1000)
  signal?.addEventListener('abort', giveUp)
  try {
    await once(socket, kind === 'https' ? 'secureConnect' : 'connect')
    await greet?.(socket)
    return socket
  } catch (error) {
    socket.destroy()
    signal?.throwIfAborted()
    throw error instanceof ProxyError ? error : unusable(proxy, error)
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', giveUp)
  }
}

/** Speaks TLS to `host` over an open connection. */
export function secured(socket: Socket, host: string): TLSSocket {
  return connectTls({ socket, ...tlsNames(host) })
}

export function loginHeader({ login }: UserProxy): OutgoingHttpHeaders {
  if (!login) return {}
  return { 'proxy-authorization': `Basic ${Buffer.from(`${login.user}:${login.password}`).toString('base64')}` }
}

export function loginRefused({ label, login }: UserProxy): ProxyError {
  const problem = login ? 'did not accept the login' : 'wants a login'
  return new ProxyError(`the proxy ${label} ${problem}; give it in that variable, as USER:PASSWORD@ before the host`)
}

async function askByConnect(socket: Socket, proxy: UserProxy, target: Target): Promise<void> {
  const path = authority(target)
  const headers = { host: path, connection: 'keep-alive', ...loginHeader(proxy) }
  const sent = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end()
  const [{ statusCode = 502 }, , head] = (await once(sent, 'connect')) as [IncomingMessage, Socket, Buffer]
  // tinyproxy answers a wrong login with 401.
  if (statusCode === 407 || statusCode === 401) throw loginRefused(proxy)
  if (statusCode >= 300) throw notConnected(proxy, target, { said: `HTTP ${statusCode}`, retryable: statusCode >= 500 })
  socket.unshift(head)
}

async function askBySocks(socket: Socket, proxy: UserProxy, target: Target): Promise<void> {
  // The library listens to the socket only once it has loaded.
  socket.on('error', () => {})
  const { SocksClient } = await import('./socks.ts')
  if (socket.destroyed) throw socket.errored ?? new Error('it hung up')
  const { host, port, login } = proxy
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: { type: 5, host, port, userId: login?.user, password: login?.password },
    destination: { host: target.host, port: target.port },
    timeout: 2 * PATIENCE_SECONDS * 1000,
  }).catch(error => {
    // Only the message is passed on, since the error itself holds the password.
    const message = messageOf(error)
    if (/authentication/i.test(message)) throw loginRefused(proxy)
    const said = /rejected connection - (\w+)/.exec(message)?.[1]
    throw said ? notConnected(proxy, target, { said, retryable: said !== 'NotAllowed' }) : new Error(message)
  })
}

function notConnected(
  { label }: UserProxy,
  target: Target,
  { said, retryable }: { said: string; retryable: boolean },
): ProxyError {
  const message = `the proxy ${label} answered ${said} for ${authority(target)}; NO_PROXY lists hosts to reach without it`
  return new ProxyError(message, { retryable })
}

function unusable({ label }: UserProxy, error: unknown): ProxyError {
  const code = codeOf(error) ?? ''
  if (isCertificateFault(code)) {
    return new ProxyError(`cannot trust the proxy ${label}: ${messageOf(error)}; ${TRUST_ADVICE}`)
  }
  // The models' SDKs replace any error that speaks of a timeout with one of their own, which names no proxy.
  const reason = (code || messageOf(error)).replace(/.*timed? ?out.*/is, 'no answer')
  return new ProxyError(`cannot use the proxy ${label}: ${reason}; check its scheme, host and port`, {
    retryable: true,
  })
}

function authority({ host, port }: Target): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`
}

function tlsNames(host: string): { host: string; servername: string } {
  return { host, servername: isIP(host) ? '' : host }
}
