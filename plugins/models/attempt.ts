import { textOf } from '../../kit/content.ts'
import { MAX_TIMER_SECONDS, unlessAborted } from '../../lib/time.ts'
import type { Adapter, AdapterReply, Ask, Attempt, Delta } from './api.ts'
import type { Config } from './config.ts'
import { failure } from './failures.ts'
import { checkReply, ReplySize } from './reply-limits.ts'

type Target = Pick<Attempt, 'connection' | 'request' | 'info' | 'sessionId' | 'onNotice'>

/** How long a reply may make no progress: in silence, and while its server sends signs of life. */
type Patience = Pick<Config, 'idleSeconds' | 'keepAliveSeconds'>

/** `streamed` is the text that a failed attempt produced. It is undefined if the model never began. */
export type Outcome = { reply: AdapterReply } | { reply?: undefined; thrown: unknown; streamed: string | undefined }

/** Made once, since the default reason captures a stack for every request. */
const OVER = new DOMException('The attempt is over.', 'AbortError')

/** Runs an adapter once, under the idle limit. It returns at once on an abort, even if the adapter ignores it. */
export async function attempt(
  adapter: Adapter,
  target: Target,
  ask: Pick<Ask, 'signal' | 'onDelta'>,
  { idleSeconds, keepAliveSeconds = Math.min(idleSeconds * 3, MAX_TIMER_SECONDS) }: Patience,
): Promise<Outcome> {
  const controller = new AbortController()
  const { signal } = controller
  const stop = (): void => controller.abort(ask.signal.reason)
  const giveUpAfter = (seconds: number): NodeJS.Timeout =>
    setTimeout(() => {
      controller.abort(
        failure(`the reply stalled, with no progress for ${Number(seconds.toFixed(3))} s`, { retryable: true }),
      )
    }, seconds * 1000)
  const [idle, keptAlive] = [giveUpAfter(idleSeconds), giveUpAfter(Math.max(idleSeconds, keepAliveSeconds))]
  const onHeartbeat = (): void => void (signal.aborted || idle.refresh())
  let streamed: string | undefined
  let hasShownText = false
  let isRefreshed = false
  const size = new ReplySize()

  function onProgress(): void {
    if (signal.aborted || isRefreshed) return
    streamed ??= ''
    idle.refresh()
    keptAlive.refresh()
    // Once is enough for all the deltas of one network chunk.
    isRefreshed = true
    queueMicrotask(() => {
      isRefreshed = false
    })
  }

  function onDelta(delta: Delta): void {
    if (signal.aborted || (delta.type !== 'discard' && !delta.text)) return
    try {
      if (delta.type !== 'discard') size.add(delta.text.length)
    } catch (error) {
      // An adapter may call this from a listener, where an exception would end the process.
      return void controller.abort(error)
    }
    onProgress()
    streamed = delta.type === 'discard' ? '' : streamed + delta.text
    if (delta.type !== 'reasoning') hasShownText = delta.type === 'text'
    ask.onDelta?.(delta)
  }

  ask.signal.addEventListener('abort', stop)
  try {
    const reply = await unlessAborted(signal, adapter.ask({ ...target, signal, onDelta, onProgress, onHeartbeat }))
    signal.throwIfAborted()
    if (!Array.isArray(reply?.content)) throw new Error(`the adapter ${adapter.name} returned no list of content`)
    checkReply(reply.content)
    // Front ends show deltas, and an adapter need not stream.
    if (!hasShownText) onDelta({ type: 'text', text: textOf(reply.content) })
    return { reply }
  } catch (error) {
    return { thrown: signal.aborted ? signal.reason : error, streamed }
  } finally {
    clearTimeout(idle)
    clearTimeout(keptAlive)
    ask.signal.removeEventListener('abort', stop)
    controller.abort(OVER)
  }
}
