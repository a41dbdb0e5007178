import {
  type FetchLike,
  type OAuthClientProvider,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import { Agent, buildConnector, fetch, type RequestInit } from 'undici'
import { hostOf, portOf } from '../../lib/address.ts'
import { sizeCounter, type Unit } from '../../lib/bounded-stream.ts'
import { poolFor } from '../../lib/pools.ts'
import { ProxyError, proxyFor } from '../../lib/proxy-choice.ts'
import { tunnelThrough } from '../../lib/proxy-tunnel.ts'
import { MAX_MESSAGE_MEGABYTES } from './stdio.ts'

export interface Endpoint {
  url: URL
  headers: Record<string, string>
  /** The SDK would only open the stream again. */
  onTooLarge?(error: Error): void
}

export function httpTransport(
  endpoint: Endpoint,
  options: { sse: boolean; authProvider?: OAuthClientProvider },
): Transport {
  const Kind = options.sse ? SSEClientTransport : StreamableHTTPClientTransport
  return new Kind(endpoint.url, { authProvider: options.authProvider, fetch: fetchFor(endpoint) })
}

/** Sends the configured headers to the server's own origin alone, and so never to an authorization server. */
export function fetchFor(endpoint: Endpoint): FetchLike {
  return async (target, init) => {
    const url = new URL(target)
    const own = url.origin === endpoint.url.origin ? endpoint.headers : {}
    const headers = { ...Object.fromEntries(new Headers(own)), ...Object.fromEntries(new Headers(init?.headers)) }
    const redirect = Object.keys(own).length > 0 ? 'manual' : init?.redirect
    const dispatcher = poolFor('mcp', newDispatcher)
    const response = await fetch(url, { ...(init as RequestInit), headers, redirect, dispatcher }).catch(error => {
      throw error.cause instanceof ProxyError ? error.cause : error
    })
    const { status, statusText } = response
    const isStream = response.ok && /text\/event-stream/i.test(response.headers.get('content-type') ?? '')
    const body = response.body && limited(response.body, { unit: isStream ? 'event' : 'body', endpoint })
    // The SDK knows a response by the global class.
    return new Response(body, { status, statusText, headers: [...response.headers] })
  }
}

/** A pipe, since cancelling one ends the request even while the server is silent. */
function limited(
  body: ReadableStream<Uint8Array>,
  { unit, endpoint }: { unit: Unit; endpoint: Endpoint },
): ReadableStream {
  const count = sizeCounter({ source: 'The server', unit, megabytes: MAX_MESSAGE_MEGABYTES })
  return body.pipeThrough(
    new TransformStream({
      transform(chunk, output) {
        const error = count(chunk)
        if (!error) return output.enqueue(chunk)
        endpoint.onTooLarge?.(error)
        output.error(error)
      },
    }),
  )
}

const connectDirectly = buildConnector({})

/** The proxy is chosen for each connection, since a redirect may lead to a host that has another, or none. */
async function connect(options: buildConnector.Options, done: buildConnector.Callback): Promise<void> {
  const url = new URL(`${options.protocol}//${options.host}`)
  const target = { protocol: url.protocol, host: hostOf(url), port: portOf(url) }
  const proxy = proxyFor(target)
  const httpSocket = proxy && (await tunnelThrough(proxy, target))
  if (httpSocket && url.protocol === 'http:') done(null, httpSocket)
  else connectDirectly({ ...options, httpSocket }, done)
}

function newDispatcher(): Agent {
  return new Agent({
    connect: (options, done) => void connect(options, done).catch(error => done(error, null)),
    // An event stream may be silent for hours, and each request has a limit of its own.
    headersTimeout: 0,
    bodyTimeout: 0,
  })
}
