// The first touch of Node's `Headers` or `Response` loads all of its `fetch`, which takes 20 ms and 9 MB. These are the
// parts of them that the OpenAI SDK uses for a request whose body dscode reads itself.

import { text as readAll } from 'node:stream/consumers'
import { bounded } from '../../../lib/bounded-stream.ts'
import { headerPairs, send } from '../http.ts'
import { WIRE_LIMIT } from '../reply-limits.ts'

/** The build gives this to the SDK in place of the global one. The SDK names headers in lower case. */
export class Headers extends Map<string, string> {
  append(name: string, value: string): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value.trim()}` : value.trim())
  }
}

/** The response's `body` is a Node stream. */
export async function leanFetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { statusCode: status, headers, body } = await send(input, init)
  const text = async (): Promise<string> => readAll(bounded(body, { ...WIRE_LIMIT, unit: 'body' }))
  const response = { status, ok: status >= 200 && status < 300, headers: new Headers(headerPairs(headers)), body, text }
  return response as unknown as Response
}
