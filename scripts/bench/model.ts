import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Reply, Wire } from './wire.ts'

export interface ModelRequest {
  /** When it had arrived whole, by `performance.now()`. */
  at: number
  /** How long the reply was really held back, which a busy machine makes longer than was asked. */
  waitedMs: number
  chunks: Buffer[]
}

export interface Model {
  url: string
  /** Sets the next replies, one a request. The list that it returns fills with the requests as they come. */
  play(replies: Reply[], options?: { thinksMs?: number }): ModelRequest[]
  close(): void
}

/**
 * A model on loopback that answers at once, or after a set time. Unlike the tests' scripted model, it encodes its
 * replies beforehand and parses nothing, so that its own work is not charged to the contestant.
 */
export async function startModel(wire: Wire): Promise<Model> {
  let bodies: Buffer[] = []
  let requests: ModelRequest[] = []
  let waitMs = 0
  const server = createServer((incoming, response) => {
    if (incoming.method !== 'POST') return void response.writeHead(404).end()
    const chunks: Buffer[] = []
    incoming.on('data', chunk => chunks.push(chunk))
    incoming.on('end', async () => {
      const body = bodies[requests.length]
      const request = { at: performance.now(), waitedMs: 0, chunks }
      requests.push(request)
      if (waitMs > 0) request.waitedMs = await sleep(waitMs).then(() => performance.now() - request.at)
      if (body) response.writeHead(200, { 'content-type': 'text/event-stream' }).end(body)
      else response.writeHead(400).end('{"error":{"message":"the script has no more replies"}}')
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    play(replies, { thinksMs = 0 } = {}) {
      waitMs = thinksMs
      bodies = replies.map((reply, index) => Buffer.from(wire(reply, index)))
      requests = []
      return requests
    },
    close: () => server.close().closeAllConnections(),
  }
}

export const bodyOf = (request: ModelRequest): Buffer => Buffer.concat(request.chunks)

/** A request in the order in which a provider's cache reads it, whatever the order of its JSON keys. */
export function promptOf(request: ModelRequest): Buffer {
  const { model, instructions, tools, messages, input } = JSON.parse(bodyOf(request).toString())
  const parts: unknown[] = [model, instructions, tools, ...(messages ?? input)]
  return Buffer.from(parts.map(part => JSON.stringify(part)).join('\n'))
}

/** Of the bytes that each request could have repeated from the start of the one before, the percentage that it did. */
export function repeatedPrefix(requests: ModelRequest[]): number {
  let [repeated, possible] = [0, 0]
  let previous: Buffer = Buffer.alloc(0)
  for (const request of requests) {
    const prompt = promptOf(request)
    const firstChange = previous.findIndex((byte, index) => byte !== prompt[index])
    repeated += firstChange === -1 ? previous.length : firstChange
    possible += previous.length
    previous = prompt
  }
  return (100 * repeated) / possible
}
