import { signal } from '@preact/signals'
import type { Method } from '../server/method.ts'
import type { Methods } from '../server/methods.ts'
import type { Update } from '../server/update.ts'

export type Input<Name extends keyof Methods> = NonNullable<Methods[Name]['input']>
export type Output<Name extends keyof Methods> = Methods[Name] extends Method<unknown, infer Result> ? Result : never

/** The server sends a line every ten seconds, so a stream that is silent for this long is dead. */
const SILENCE_MS = 30_000
const PING_MS = 3000
/** A service that takes longer than this to say that it is there is hung. */
const PATIENCE_MS = 5000

/** Tells this page from others that show the same session. */
export const tab = crypto.randomUUID()

export const connection = signal<'online' | 'offline' | 'hung' | 'signed-out'>('online')

/** The request got no answer, or was not let in. That is no longer so once the connection is back. */
export class Outage extends Error {}

/** The server has understood the request, and said no. */
export class Refusal extends Error {}

/** Takes what the sign-in link left in the address. Returns the folder where `dscode web` was run. */
export function finishSignIn(): string | undefined {
  if (!location.hash.startsWith('#key=')) return undefined
  const given = new URLSearchParams(location.hash.slice(1))
  localStorage.setItem('key', given.get('key') ?? '')
  history.replaceState(null, '', '/')
  return given.get('folder') || undefined
}

async function post(name: string, input: unknown, options: RequestInit = {}): Promise<Response> {
  const headers = { 'content-type': 'application/json', 'x-dscode-key': localStorage.getItem('key') ?? '' }
  const request = { method: 'POST', headers, body: JSON.stringify(input), ...options }
  const response = await fetch(`/api/${name}`, request).catch(cause => {
    if (!options.signal?.aborted) connection.value = 'offline'
    throw new Outage('dscode cannot be reached.', { cause })
  })
  connection.value = response.status === 401 ? 'signed-out' : 'online'
  if (response.ok) return response
  const { error } = await response.json()
  throw response.status === 401 ? new Outage(error.message) : new Refusal(error.message)
}

export async function call<Name extends keyof Methods>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  return (await (await post(name, input)).json()).result
}

/** Other calls may rightly take minutes, so only this one can tell that the service hangs. */
export async function watchService(): Promise<void> {
  for (;;) {
    await new Promise(resolve => setTimeout(resolve, PING_MS))
    if (document.hidden) continue
    const signal = AbortSignal.timeout(PATIENCE_MS)
    await post('tab.ping', {}, { signal }).catch(() => {
      if (signal.aborted) connection.value = 'hung'
    })
  }
}

export function reportTabClosed(): void {
  post('tab.close', { tab }, { keepalive: true }).catch(() => {})
}

/** Settles when the stream ends. */
export async function watch(
  request: { id: string; after: number | undefined },
  { onUpdate, signal }: { onUpdate(update: Update): void; signal: AbortSignal },
): Promise<void> {
  const { body } = await post('session.watch', request, { signal })
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader()
  for (let rest = ''; reader; ) {
    const watchdog = setTimeout(() => reader.cancel(), SILENCE_MS)
    const { value } = await reader.read().finally(() => clearTimeout(watchdog))
    if (value === undefined) return
    const lines = value.split('\n')
    lines[0] = rest + lines[0]
    rest = lines.pop() ?? ''
    for (const line of lines) onUpdate(JSON.parse(line))
  }
}
