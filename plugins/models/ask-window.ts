import type { Connection } from './api.ts'
import { lightFetch } from './http.ts'
import { asCount, asRecord, parseJson } from './json.ts'
import type { LocalServer } from './local-servers.ts'

const TIMEOUT_MS = 3000

/** Undefined if the server does not say. If it is down, the request that follows will report that. */
export async function askForWindow(
  server: LocalServer,
  { baseUrl = '', apiKey }: Connection,
  model: string,
): Promise<number | undefined> {
  const root = baseUrl.replace(/(\/v1)?\/*$/, '')
  const init = { headers: { 'user-agent': 'dscode', ...(apiKey && { authorization: `Bearer ${apiKey}` }) } }
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const get = async (path: string): Promise<Record<string, unknown>> =>
    asRecord(parseJson(await (await lightFetch(root + path, { ...init, signal })).text()))
  return asCount(await server.windowOf(model, get).catch(() => undefined)) || undefined
}
