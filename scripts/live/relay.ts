import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readAll } from 'node:stream/consumers'
import { messageOf } from '../../lib/errors.ts'
import { send } from '../../plugins/models/http.ts'
import { readReply } from './wire.ts'

export interface Tokens {
  input: number
  output: number
}

/** One request for a reply, and what came of it. It holds no header, and so no key. */
export interface Exchange {
  path: string
  request: string
  status?: number
  response: string
  /** Why the server did not get it, or broke off. */
  trouble?: string
  isOverBudget?: boolean
  firstTextAt?: number
  /** Unset if the reply did not reach its end. */
  endedAt?: number
}

export interface Relay {
  origin: string
  exchanges: Exchange[]
  spent(): Tokens
  close(): void
}

interface RelayOptions {
  upstream: string
  budget: Tokens
  replyTokens: number
}

/** Low, so that an estimate errs towards more tokens. */
const BYTES_PER_TOKEN = 3
const OF_THIS_HOP = /^(host|connection|keep-alive|transfer-encoding|accept-encoding)$/

/** Stands between dscode and the server. It records both sides, and passes on no request that could break the budget. */
export async function startRelay({ upstream, budget, replyTokens }: RelayOptions): Promise<Relay> {
  const exchanges: Exchange[] = []
  const mostFor = ({ request }: Exchange): Tokens => ({
    input: Math.ceil(Buffer.byteLength(request) / BYTES_PER_TOKEN),
    output: replyTokens,
  })

  function costOf(exchange: Exchange): Tokens {
    if (exchange.isOverBudget || (exchange.status ?? 0) >= 300) return { input: 0, output: 0 }
    const { usage } = readReply(exchange.response)
    return usage ? { input: usage.inputTokens, output: usage.outputTokens } : mostFor(exchange)
  }

  function spent(): Tokens {
    const costs = exchanges.map(costOf)
    const sum = (kind: keyof Tokens) => costs.reduce((total, cost) => total + cost[kind], 0)
    return { input: sum('input'), output: sum('output') }
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange: Exchange = { path: incoming.url ?? '/', request: await readAll(incoming), response: '' }
    if (/"stream": ?true/.test(exchange.request)) exchanges.push(exchange)
    const { input, output } = spent()
    if (exchanges.includes(exchange) && (input > budget.input || output > budget.output)) {
      exchange.isOverBudget = true
      return void response.writeHead(402).end('the budget of test:live is used up')
    }
    await forward({ incoming, response, exchange, upstream })
  }

  const server = createServer((incoming, response) => void handle(incoming, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { origin, exchanges, spent, close: () => server.close().closeAllConnections() }
}

interface Passage {
  incoming: IncomingMessage
  response: ServerResponse
  exchange: Exchange
  upstream: string
}

async function forward({ incoming, response, exchange, upstream }: Passage): Promise<void> {
  const hangUp = new AbortController()
  response.on('close', () => hangUp.abort())
  try {
    const { statusCode, headers, body } = await send(upstream + exchange.path, {
      method: incoming.method,
      headers: endToEnd(incoming) as Record<string, string>,
      body: exchange.request || undefined,
      signal: hangUp.signal,
    })
    exchange.status = statusCode
    response.writeHead(statusCode, endToEnd({ headers })).flushHeaders()
    const decoder = new TextDecoder()
    for await (const chunk of body) {
      exchange.response += decoder.decode(chunk, { stream: true })
      if (!exchange.firstTextAt && readReply(exchange.response).pieces.join('').trim())
        exchange.firstTextAt = Date.now()
      response.write(chunk)
    }
    exchange.endedAt = Date.now()
    response.end()
  } catch (error) {
    if (hangUp.signal.aborted) return
    exchange.trouble = messageOf(error) || 'no connection'
    if (response.headersSent) return void response.destroy()
    exchange.status = 502
    response.writeHead(502).end(`cannot reach ${upstream}: ${exchange.trouble}`)
  }
}

function endToEnd({ headers }: Pick<IncomingMessage, 'headers'>): IncomingMessage['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_THIS_HOP.test(name)))
}
