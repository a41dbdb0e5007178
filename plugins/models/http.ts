import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import type { Readable } from 'node:stream'
import { bounded, type Unit } from '../../lib/bounded-stream.ts'
import { codeOf } from '../../lib/errors.ts'
import { poolFor } from '../../lib/pools.ts'
import { WIRE_LIMIT } from './reply-limits.ts'

type Http = typeof import('node:http')

interface Outgoing {
  method: string
  headers: Record<string, string>
  body: (string | Uint8Array)[]
  signal?: AbortSignal
}

/** A request's body, in place of `body`. */
export interface InPieces {
  pieces?: Uint8Array[]
}

export interface Incoming {
  statusCode: number
  headers: IncomingHttpHeaders
  body: Readable
}

/** Long enough to outlast most tool calls, so that the next step needs no new TLS handshake. */
const KEEP_ALIVE_MS = 60_000

/**
 * Node's own `fetch` is slow to start, heavy on memory, and ignores proxy variables. This follows no redirect, so a key
 * goes only to the address that the user set.
 */
export async function send(input: string | URL | Request, init: RequestInit & InPieces): Promise<Incoming> {
  const url = new URL(String(input))
  const { headers = {} } = init
  const incoming = await exchange(url, {
    method: init.method ?? 'GET',
    headers: (Symbol.iterator in headers ? Object.fromEntries(headers) : headers) as Outgoing['headers'],
    body: init.pieces ?? (init.body ? [init.body as string | Uint8Array] : []),
    signal: init.signal ?? undefined,
  })
  // The reader of the body sees its errors. One that comes before the first read must not end the process.
  incoming.body.on('error', () => {})
  return incoming
}

/** The answer as a `Response`, whose reader holds one `unit` of it at a time. An error is always read whole. */
export function responseOf(
  incoming: Incoming,
  { unit = 'body', onBytes }: { unit?: Unit; onBytes?: (() => void) | undefined } = {},
): Response {
  const { statusCode, body } = incoming
  const limited = bounded(body, { ...WIRE_LIMIT, unit: statusCode < 300 ? unit : 'body' }, onBytes)
  // Given the iterator itself, Node 20 throws out of the event loop if the reader cancels just as it ends.
  return new Response([204, 205, 304].includes(statusCode) ? null : ReadableStream.from(limited), headOf(incoming))
}

export function headOf({ statusCode, headers }: Incoming): ResponseInit {
  return { status: statusCode, headers: Object.entries(headers).map(([name, value]) => [name, String(value)]) }
}

/** `send` as a `fetch`. */
export async function lightFetch(
  input: string | URL | Request,
  init: RequestInit = {},
  reading?: Parameters<typeof responseOf>[1],
): Promise<Response> {
  return responseOf(await send(input, init), reading)
}

function namesProxy(): boolean {
  return ['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY'].some(name => process.env[name] || process.env[name.toLowerCase()])
}

async function exchange(url: URL, outgoing: Outgoing): Promise<Incoming> {
  const { Agent, request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http') as Http
  const agent = poolFor(`models ${url.protocol}`, () => new Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS }))
  const { method, headers, body, signal } = outgoing
  const detour = namesProxy() ? (await import('./proxy.ts')).detourFor(url, KEEP_ALIVE_MS, signal) : undefined
  signal?.throwIfAborted()
  const sent = request(url, { method, headers, agent, ...detour?.options })
  // Not the `signal` option: once a response has arrived but is unread, its error has no listener and ends the process.
  signal?.addEventListener('abort', () => sent.destroy(), { once: true })
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      sent.on('response', resolve).on('error', reject)
      const length = body.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0)
      if (length > 0) sent.setHeader('content-length', length)
      for (const piece of body) sent.write(piece)
      sent.end()
    })
    return { statusCode: response.statusCode ?? 502, headers: response.headers, body: response }
  } catch (error) {
    // The server closed an idle socket just as it was reused. That uses the socket up, so this cannot go on for ever.
    if (sent.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '')) return exchange(url, outgoing)
    throw detour ? Object.assign(error as Error, { proxy: detour.label }) : error
  }
}
