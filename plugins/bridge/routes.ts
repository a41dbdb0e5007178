import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { isNestingError, parseShallowJson } from '../../lib/nesting.ts'
import { decodeText } from '../../lib/text-file.ts'
import type { Models } from '../models/api.ts'
import { ApiError, invalid, toApiError } from './errors.ts'
import { Metrics } from './metrics.ts'
import { ReasoningSeal } from './reasoning.ts'
import { respond } from './respond.ts'

interface Dependencies {
  models: Models
  connection: string
  token: string
  maxBodyMegabytes: number
}

export function createHandler({ models, connection, token, maxBodyMegabytes }: Dependencies): RequestListener {
  const metrics = new Metrics(models)
  const deps = { models, connection, metrics, seal: new ReasoningSeal(token) }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<object | undefined> {
    checkAddress(request)
    const target = `${request.method} ${request.url?.split('?')[0]}`
    if (target === 'GET /v1/ready') return { ready: true, connection }
    if (target === 'GET /v1/metrics') return metrics.counts
    if (target !== 'POST /v1/responses') {
      throw new ApiError(404, 'not_found', 'The bridge serves POST /v1/responses, GET /v1/ready and GET /v1/metrics.')
    }
    checkToken(request, token)
    const strictTools = request.headers['x-dscode-tools'] === 'strict'
    return respond(deps, { body: await readJson(request, maxBodyMegabytes), strictTools, response })
  }

  return (request, response) => {
    route(request, response).then(
      answer => answer && sendJson(response, 200, answer),
      thrown => {
        const { status, body } = toApiError(thrown)
        request.resume()
        if (response.headersSent) response.destroy()
        else sendJson(response, status, { error: body })
      },
    )
  }
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

/** A web page can reach loopback too, under a name of its own or from its own origin. */
function checkAddress({ headers: { host = '', origin }, socket }: IncomingMessage): void {
  const own = ['127.0.0.1', 'localhost'].map(name => new URL(`http://${name}:${socket.localPort}`))
  if (!own.some(url => url.host === host.toLowerCase())) {
    throw new ApiError(403, 'forbidden_host', `Address the bridge as 127.0.0.1:${socket.localPort}.`)
  }
  if (origin !== undefined && !own.some(url => url.origin === origin)) {
    throw new ApiError(403, 'forbidden_origin', 'The bridge does not serve web pages.')
  }
}

function checkToken({ headers }: IncomingMessage, token: string): void {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  const given = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? ''
  if (timingSafeEqual(digest(given), digest(token))) return
  throw new ApiError(401, 'invalid_api_key', 'Send the bearer token that "dscode bridge token" prints.')
}

async function readJson(request: IncomingMessage, maxMegabytes: number): Promise<unknown> {
  function checkSize(bytes: number): void {
    if (bytes <= maxMegabytes * 2 ** 20) return
    throw new ApiError(413, 'request_too_large', `The request is over ${maxMegabytes} MB (bridge.maxBodyMegabytes).`)
  }
  checkSize(Number(request.headers['content-length'] ?? 0))
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length
    checkSize(size)
    chunks.push(chunk)
  }
  try {
    return parseShallowJson(decodeText(Buffer.concat(chunks), 'The body'), 'The body')
  } catch (error) {
    if (isNestingError(error)) throw invalid(error.message)
    throw invalid('The body must be JSON, in UTF-8 and not compressed.')
  }
}
