import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { createServer as everything } from '@modelcontextprotocol/server-everything/dist/server/index.js'
import { expect, onTestFinished, test } from 'vitest'
import { calls, says } from '../support/project.ts'
import { call, mcpProject } from './support.ts'

async function listen(handle) {
  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

/** The real test server, at /mcp over streamable HTTP and at /sse the older way. */
function remote() {
  const sessions = new Map()
  async function connect(transport) {
    const { server, cleanup } = everything()
    onTestFinished(() => cleanup(transport.sessionId))
    await server.connect(transport)
    return transport
  }
  async function handle(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost')
    const id = request.headers['mcp-session-id'] ?? searchParams.get('sessionId')
    if (pathname === '/sse' && request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response)
      sessions.set(transport.sessionId, transport)
      return connect(transport)
    }
    if (pathname === '/sse' || (id && !sessions.has(id))) return response.writeHead(404).end()
    if (pathname === '/messages') return sessions.get(id).handlePostMessage(request, response)
    if (id) return sessions.get(id).handleRequest(request, response)
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: made => void sessions.set(made, transport),
    })
    return (await connect(transport)).handleRequest(request, response)
  }
  return { handle, forget: () => sessions.clear() }
}

test('HTTP and SSE servers work, and a forgotten session is opened again', async () => {
  const p = mcpProject()
  const { handle, forget } = remote()
  const url = await listen((request, response) => {
    // Like a gateway that breaks on a method of the newer revision.
    if (request.url === '/mcp' && request.headers['mcp-method']) return response.writeHead(500).end()
    return request.headers['x-team'] === 'blue' ? handle(request, response) : response.writeHead(403).end()
  })
  const common = { headers: { 'X-Team': 'blue' }, approval: 'auto' }
  p.configure({
    http: { ...common, url: `${url}/mcp` },
    sse: { ...common, type: 'sse', url: `${url}/sse` },
    guessed: { ...common, url: `${url}/sse` },
  })
  const echo = name => call(`mcp__${name}__echo`, { message: name })
  const afterRestart = () => {
    forget()
    return { calls: [echo('http')] }
  }
  const run = await p.unattended([{ calls: ['http', 'sse', 'guessed'].map(echo) }, afterRestart, says('Done.')])
  expect(run.toolResults.map(({ output }) => output)).toEqual([
    'Echo: http',
    'Echo: sse',
    'Echo: guessed',
    'Echo: http',
  ])
})

test('login signs in with PKCE, keeps the tokens private, and refreshes them', async () => {
  const p = mcpProject()
  const { handle } = remote()
  const json = (response, body) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  const state = { token: '', challenge: '', grants: [], teams: [] }
  const issuer = await listen(async (request, response) => {
    const body = await text(request)
    const form = new URLSearchParams(body)
    state.teams.push(request.headers['x-team'])
    if (request.url === '/register') return json(response, { ...JSON.parse(body), client_id: 'client' })
    if (request.url !== '/token') {
      const endpoints = ['authorization', 'token'].map(name => [`${name}_endpoint`, `${issuer}/${name}`])
      const registration = { registration_endpoint: `${issuer}/register`, response_types_supported: ['code'] }
      return json(response, { issuer, ...registration, ...Object.fromEntries(endpoints) })
    }
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url')
    if (proof !== state.challenge && form.get('refresh_token') !== 'refresh-secret')
      return response.writeHead(400).end()
    state.token = `access-secret-${state.grants.push([form.get('grant_type'), form.get('resource')])}`
    json(response, { access_token: state.token, refresh_token: 'refresh-secret', token_type: 'Bearer' })
  })
  const url = await listen((request, response) => {
    if (request.url === '/about') return json(response, { resource: `${url}/mcp`, authorization_servers: [issuer] })
    if (request.headers.authorization === `Bearer ${state.token}`) return handle(request, response)
    response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${url}/about"` }).end()
  })
  p.configure({ s: { url: `${url}/mcp`, headers: { 'X-Team': 'blue' }, approval: 'auto' } })
  expect(await p.run(['mcp', 'test', 's'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('dscode mcp login s'),
  })

  const login = await p.start(['mcp', 'login', 's', '--no-browser'])
  await expect.poll(() => login.output.stderr, { timeout: 20_000 }).toMatch(/http:\S+\n/)
  const asked = new URL(/http:\S+/.exec(login.output.stderr)[0]).searchParams
  state.challenge = asked.get('code_challenge')
  expect((await fetch(`${asked.get('redirect_uri')}?code=c&state=other`)).status).toBe(400)
  await fetch(`${asked.get('redirect_uri')}?code=c&state=${asked.get('state')}`)
  expect((await login.finished).stdout).toContain('It works')
  expect(statSync(join(p.home, 'credentials-mcp.json')).mode & 0o777).toBe(0o600)

  state.token = 'expired'
  const run = await p.unattended([calls('mcp__s__echo', { message: 'access-secret-2' }), says('Done.')])
  expect(run.toolResults[0].output).toBe('Echo: [secret]')
  expect(state.grants).toEqual(['authorization_code', 'refresh_token'].map(grant => [grant, `${url}/mcp`]))
  expect(state.teams).not.toContain('blue')
  await p.run(['mcp', 'logout', 's'])
  expect((await p.run(['mcp', 'test', 's'])).stdout).toContain('dscode mcp login s')
})
