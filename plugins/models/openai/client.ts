import { OpenAI } from 'openai/client'
import type { Connection } from '../api.ts'
import { lightFetch } from '../http.ts'
import { connectionError, serverError, waitIn } from '../server-errors.ts'

const NO_TIMEOUT_MS = 2 ** 31 - 1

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
      // `readEvents` has a limit of its own.
      fetch: (input, init) => lightFetch(input, init, { unit: 'nothing' }),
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
  { path, body, signal }: { path: string; body: Buffer; signal: AbortSignal },
): Promise<AsyncIterable<Uint8Array>> {
  const key = JSON.stringify([connection.baseUrl, connection.apiKey])
  const client = clients.get(key) ?? createClient(connection)
  clients.set(key, client)
  const headers = { 'content-type': 'application/json', accept: 'text/event-stream' }
  try {
    const response = await client.post(path, { body, headers, signal }).asResponse()
    return response.body ?? new Blob([]).stream()
  } catch (error) {
    throw error instanceof OpenAI.APIConnectionError ? connectionError(error.cause ?? error, connection) : error
  }
}
