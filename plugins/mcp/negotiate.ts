// Revisions up to 2025-11-25 open with `initialize`. From 2026-07-28 there is none, and a client asks `server/discover`.
import { ProtocolError, SdkError, SdkErrorCode, type Transport } from '@modelcontextprotocol/client'
import { statusOf } from './failures.ts'
import type { ProcessTransport } from './stdio.ts'

/** `auto` asks `server/discover`, and goes on with `initialize` if the server does not know that. */
export type Opening = 'legacy' | 'auto' | { pin: string }
export type Connect = (transport: Transport, opening: Opening) => Promise<void>

const WITHOUT_INITIALIZE = { pin: '2026-07-28' }
const FAILED_PROBE = [SdkErrorCode.EraNegotiationFailed, SdkErrorCode.RequestTimeout, SdkErrorCode.ClientHttpForbidden]

/** `initialize` comes first, since some older servers exit on any other first message. The process is the same for both. */
export async function negotiateStdio(transport: ProcessTransport, connect: Connect): Promise<void> {
  await connect(transport, 'legacy').catch(async error => {
    if (!(error instanceof ProtocolError)) throw error
    await connect(transport, WITHOUT_INITIALIZE).catch(() => Promise.reject(error))
  })
}

export async function negotiateHttp(over: (options: { sse: boolean }) => Transport, connect: Connect): Promise<void> {
  await connect(over({ sse: false }), 'auto')
    .catch(error => {
      // An older server, or a gateway before it, may fail on a method that it does not know.
      if (!(error instanceof SdkError && FAILED_PROBE.includes(error.code))) throw error
      return connect(over({ sse: false }), 'legacy')
    })
    .catch(async error => {
      if (![400, 404, 405].includes(statusOf(error) ?? 0)) throw error
      // A still older one takes no POST at its address.
      await connect(over({ sse: true }), 'legacy').catch(() => Promise.reject(error))
    })
}
