import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { extname, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { codeOf, DscodeError, messageOf } from '../../../lib/errors.ts'
import { packageRoot } from '../../../lib/package-root.ts'
import type { Connections } from './connections.ts'
import { createMethods } from './methods.ts'
import type { Parts } from './parts.ts'
import type { SignIns } from './sign-ins.ts'
import { watch } from './watch.ts'

const MAX_BODY_BYTES = 32_000_000
const COOKIE_SECONDS = 30 * 24 * 3600
const ASSET = /^\/[\w-]+\.\w+$/
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.webmanifest': 'application/manifest+json',
}

const SIGNED_OUT_STYLE =
  ':root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:28em;margin:28vh auto;padding:0 1.5em}'
const SIGNED_OUT_PAGE = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Sign in to dscode</title><style>${SIGNED_OUT_STYLE}</style><h1>Sign in to dscode</h1>
<p>Run <code>dscode web</code> in a terminal for a new link. Each link works once, and only for a short time.</p></html>`

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  `style-src 'self' 'sha256-${createHash('sha256').update(SIGNED_OUT_STYLE).digest('base64')}'`,
  "img-src 'self' data:",
  "connect-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
]
const HEADERS = new Map([
  ['content-security-policy', POLICY.join('; ')],
  ['cache-control', 'no-store'],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
  ['x-dns-prefetch-control', 'off'],
])

interface Site {
  parts: Parts
  connections: Connections
  signIns: SignIns
}

export function createRoutes({ parts, connections, signIns }: Site): RequestListener {
  const methods = new Map(Object.entries(createMethods(parts, connections)))

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isFromOwnPage(request)) return refuse(response, 403, 'Only the page itself may ask this.')
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://127.0.0.1')
    const cookie = cookiesOf(request).find(value => signIns.knows(value))
    if (request.method === 'POST' && pathname.startsWith('/api/')) {
      const key = String(request.headers['x-dscode-key'])
      if (cookie && signIns.admits({ cookie, key })) return call(pathname.slice('/api/'.length), request, response)
      return refuse(response, 401, 'You are signed out. Run "dscode web" for a new link.')
    }
    if (request.method !== 'GET') return refuse(response, 405, 'That method is not allowed here.')
    if (pathname === '/login') return signIn(searchParams.get('token') ?? '', request, response)
    return cookie ? sendAsset(pathname === '/' ? '/index.html' : pathname, response) : sendSignedOut(response)
  }

  function signIn(token: string, request: IncomingMessage, response: ServerResponse): void {
    const granted = signIns.redeem(token)
    if (granted) {
      const { cookie, key, folder = '' } = granted
      const attributes = `Path=/; HttpOnly; SameSite=Strict; Max-Age=${COOKIE_SECONDS}`
      response.setHeader('set-cookie', `${cookieName(request)}=${cookie}; ${attributes}`)
      response.writeHead(303, { location: `/#${new URLSearchParams({ key, folder })}` }).end()
    } else sendSignedOut(response)
  }

  async function call(name: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
      return refuse(response, 413, `A request must state its length, and may hold ${MAX_BODY_BYTES / 1e6} MB at most.`)
    }
    // The parser's own message would quote the body, which may hold a key.
    const input = await json(request).catch(() => {
      throw new DscodeError('USAGE', { message: 'The request is not JSON.' })
    })
    if (name === 'session.watch') return watch({ parts, connections, response }, input)
    const method = methods.get(name)
    if (!method) return refuse(response, 404, 'There is no such method. Reload the page.')
    sendJson(response, 200, { result: await method.call(input) })
  }

  return (request, response) => {
    response.setHeaders(HEADERS)
    route(request, response).catch(error => {
      if (response.headersSent) response.destroy()
      else sendJson(response, 400, { error: { code: codeOf(error), message: messageOf(error) } })
    })
  }
}

/** Another name for this address is DNS rebinding, and another origin is another site, even on another local port. */
function isFromOwnPage({ method, socket, headers: { host, origin } }: IncomingMessage): boolean {
  if (host !== `127.0.0.1:${socket.localPort}` && host !== `localhost:${socket.localPort}`) return false
  return origin === undefined ? method === 'GET' : origin === `http://${host}`
}

/** Cookies know no ports, and each home has a page of its own. */
function cookieName({ socket }: IncomingMessage): string {
  return `dscode-${socket.localPort}`
}

function cookiesOf(request: IncomingMessage): string[] {
  const start = `${cookieName(request)}=`
  const pairs = request.headers.cookie?.split(/;\s*/) ?? []
  return pairs.filter(pair => pair.startsWith(start)).map(pair => pair.slice(start.length))
}

async function sendAsset(path: string, response: ServerResponse): Promise<void> {
  const type = ASSET.test(path) ? MEDIA_TYPES[extname(path)] : undefined
  const body = type && (await readFile(join(packageRoot, 'dist', 'web', path)).catch(() => undefined))
  if (body) response.writeHead(200, { 'content-type': type }).end(body)
  else refuse(response, 404, 'There is no such page.')
}

function sendSignedOut(response: ServerResponse): void {
  response.writeHead(401, { 'content-type': MEDIA_TYPES['.html'] }).end(SIGNED_OUT_PAGE)
}

function refuse(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { error: { message } })
}

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}
