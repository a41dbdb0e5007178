import { OpenAI } from 'openai/client'
import type { Connection } from '../api.ts'
import { headOf, type InPieces, responseOf, send } from '../http.ts'
import { connectionError, serverError, waitIn } from '../server-errors.ts'

const NO_TIMEOUT_MS = 2 ** 31 - 1

/** The body of each successful response. `readEvents` takes Node's own stream, which is faster than a web stream. */
const streams = new WeakMap<Response, AsyncIterable<Uint8Array>>()

async function fetchKeepingStream(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const incoming = await send(input, init)
  if (incoming.statusCode >= 300) return responseOf(incoming)
  const response = new Response(null, headOf(incoming))
  streams.set(response, incoming.body)
  return response
}

/** The SDK's client, taking nothing from `OPENAI_*` variables: those are meant for another provider. */
class Client extends OpenAI {
  constructor({ baseUrl, apiKey }: Connection) {
    super({
      baseURL: baseUrl,
      apiKey: apiKey ?? 'none',
      adminAPIKey: null,
      organization: null,
      project: null,
      logLevel: 'off',
      fetch: fetchKeepingStream,
      defaultHeaders: { 'user-agent': 'dscode', ...(!apiKey && { authorization: null }) },
      // Retries and the idle limit are the service's.
      maxRetries: 0,
      timeout: NO_TIMEOUT_MS,
    })
  }

  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers): never {
    throw Object.assign(serverError(body ?? text), { status }, waitIn(headers))
  }
}

const clients = new Map<string, Client>()

/** No option stops the SDK from reading OPENAI_CUSTOM_HEADERS, so it is hidden for that moment. */
function createClient(connection: Connection): Client {
  const { OPENAI_CUSTOM_HEADERS } = process.env
  delete process.env.OPENAI_CUSTOM_HEADERS
  try {
    return new Client(connection)
  } finally {
    if (OPENAI_CUSTOM_HEADERS !== undefined) process.env.OPENAI_CUSTOM_HEADERS = OPENAI_CUSTOM_HEADERS
  }
}

/** Posts an encoded request, and returns the body of a successful response. */
export async function post(
  connection: Connection,
  { path, body, signal }: { path: string; body: Buffer[]; signal: AbortSignal },
): Promise<AsyncIterable<Uint8Array>> {
  const key = JSON.stringify([connection.baseUrl, connection.apiKey])
  const client = clients.get(key) ?? createClient(connection)
  clients.set(key, client)
  const headers = { 'content-type': 'application/json', accept: 'text/event-stream' }
  try {
    // The SDK would copy the pieces of a body, or make a slow web stream of them. It passes these options on untouched.
    const fetchOptions: OpenAI.RequestOptions['fetchOptions'] & InPieces = { pieces: body }
    const response = await client.post(path, { fetchOptions, headers, signal }).asResponse()
    return streams.get(response) ?? new Blob([]).stream()
  } catch (error) {
    throw error instanceof OpenAI.APIConnectionError ? connectionError(error.cause ?? error, connection) : error
  }
}
