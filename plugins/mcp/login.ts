import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client'
import { unlessAborted } from '../../lib/time.ts'
import { fetchFor } from './http.ts'
import { type Launch, parseUrl } from './launch.ts'
import { clientMetadata, type Login, SILENT } from './logins.ts'
import type { Server } from './servers.ts'

interface SignIn {
  server: Server
  launch: Launch & { url: URL }
  earlier: Login | undefined
  visit(url: string): void
  signal: AbortSignal
}

/** The authorization code flow, with PKCE. Nothing is stored here, so a failed attempt costs no earlier login. */
export async function signIn({ server: { entry }, launch, earlier, visit, signal }: SignIn): Promise<Login> {
  const { clientId, clientMetadataUrl, callbackPort, scope } = entry.oauth
  const callback = await listen(callbackPort)
  const { redirectUrl } = callback
  const client = clientId ? { client_id: clientId, client_secret: launch.clientSecret } : undefined
  const login: Login = { url: launch.url.href, redirectUrl, client }
  let verifier = ''
  let discovered: OAuthDiscoveryState | undefined
  const provider: OAuthClientProvider = {
    sdkLogger: SILENT,
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: clientMetadata(redirectUrl),
    state: () => callback.state,
    clientInformation: () => login.client,
    saveClientInformation: client => void Object.assign(login, { client }),
    tokens: () => undefined,
    saveTokens: tokens => void Object.assign(login, { tokens }),
    redirectToAuthorization: url => visit(parseUrl(url.href).href),
    discoveryState: () => discovered,
    saveDiscoveryState(given) {
      discovered = given
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given
    },
  }
  const send = fetchFor(launch)
  const fetchFn: FetchLike = (url, init) => send(url, { ...init, signal })
  try {
    const challenge = await challengeOf(launch.url, { fetchFn, sse: entry.type === 'sse' })
    const { resourceMetadataUrl } = challenge
    const wantedScope = earlier?.url === login.url ? earlier.wantedScope : undefined
    const scopes = scope ?? computeScopeUnion(challenge.scope, wantedScope)
    const options = { serverUrl: launch.url, resourceMetadataUrl, scope: scopes, fetchFn }
    await auth(provider, options)
    const answer = await unlessAborted(signal, callback.answer)
    const authorizationCode = answer.get('code')
    if (!authorizationCode) {
      throw new Error(`It was refused: ${answer.get('error_description') ?? answer.get('error')}.`)
    }
    await auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined })
    return login
  } finally {
    callback.close()
  }
}

/** A server's refusal says where its metadata is, and which scope it wants. */
async function challengeOf(url: URL, { fetchFn, sse }: { fetchFn: FetchLike; sse: boolean }) {
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
  const ping = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }) }
  const response = await fetchFn(url, { headers, ...(sse ? {} : ping) })
  await response.body?.cancel()
  return extractWWWAuthenticateParams(response)
}

async function listen(port = 0) {
  const state = randomUUID()
  const server = createServer()
  const answer = new Promise<URLSearchParams>(resolve => {
    server.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.split('?')[1])
      const isOurs = query.get('state') === state
      response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' })
      if (isOurs) response.end('You can close this tab and return to dscode.', () => resolve(query))
      else response.end('This is not the login that dscode is waiting for.')
    })
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  // A client that was registered with a port was almost always registered with this name.
  const host = port ? 'localhost' : '127.0.0.1'
  const redirectUrl = `http://${host}:${(server.address() as AddressInfo).port}/callback`
  return { state, answer, redirectUrl, close: () => server.close().closeAllConnections() }
}
