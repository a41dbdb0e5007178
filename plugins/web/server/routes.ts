import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'
import { DscodeError } from '../../../lib/errors.ts'
import { isNestingError, parseShallowJson } from '../../../lib/nesting.ts'
import { refusalOf } from '../remedies.ts'
import type { Dependencies } from './dependencies.ts'
import type { HostClients } from './host-clients.ts'
import { createMethods } from './methods.ts'
import { HEADERS, refuse, sendAsset, sendJson, sendOnwards, sendSignedOut } from './responses.ts'
import type { SignIns } from './sign-ins.ts'
import { watch } from './watch.ts'

const MAX_BODY_BYTES = 32_000_000
const COOKIE_SECONDS = 30 * 24 * 3600

interface Site {
  deps: Dependencies
  hostClients: HostClients
  signIns: SignIns
}

export function createRoutes({ deps, hostClients, signIns }: Site): RequestListener {
  const methods = new Map(Object.entries(createMethods(deps, hostClients)))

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
      const location = `/#${new URLSearchParams({ key, folder })}`
      // A redirect would still count as the other site's request, and so would come without the cookie.
      if (request.headers['sec-fetch-site'] === 'cross-site') sendOnwards(response, location)
      else response.writeHead(303, { location }).end()
    } else sendSignedOut(response)
  }

  async function call(name: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
      return refuse(response, 413, `A request must state its length, and may hold ${MAX_BODY_BYTES / 1e6} MB at most.`)
    }
    // The parser's own message would quote the body, which may hold a key.
    const input = await text(request)
      .then(body => parseShallowJson(body, 'The request'))
      .catch(error => {
        if (isNestingError(error)) throw error
        throw new DscodeError('USAGE', { message: 'The request is not JSON.' })
      })
    if (name === 'session.watch') return watch({ deps, hostClients, response }, input)
    const method = methods.get(name)
    if (!method) return refuse(response, 404, 'There is no such method. Reload the page.')
    const abandoned = new AbortController()
    response.once('close', () => abandoned.abort())
    sendJson(response, 200, { result: await method.call(input, abandoned.signal) })
  }

  return (request, response) => {
    response.setHeaders(HEADERS)
    route(request, response).catch(error => {
      if (response.headersSent) response.destroy()
      else sendJson(response, 400, { error: refusalOf(error) })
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
