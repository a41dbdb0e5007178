import { callsOf, reasoningOf, textOf } from '../../kit/content.ts'
import type { Secrets } from '../secrets/api.ts'
import type { AdapterFailure, AdapterReply, Ask, ModelInfo, Models, Reply, ReplyPart, Usage } from './api.ts'
import { attempt } from './attempt.ts'
import { settleCalls } from './calls.ts'
import type { Config } from './config.ts'
import { explain, failure } from './failures.ts'
import { asCount, asRecord } from './json.ts'
import { LOCAL_SERVERS, wasCut } from './local-servers.ts'
import { ACTOR, noticeOnce } from './notices.ts'
import { recordRefusal, refusesImage, withoutRefusedImages } from './refused-images.ts'
import { awaitRetry } from './retry.ts'
import type { Route, Router } from './router.ts'
import { costOf, countTokens, priceFactor } from './usage.ts'
import { viewFor } from './view.ts'

interface Dependencies {
  config: Config
  secrets: Secrets
  hooks: Models['hooks']
  router: Router
}

export async function askWithRetries(
  ask: Ask,
  route: Route,
  { config, secrets, hooks, router }: Dependencies,
): Promise<Reply> {
  const { adapter, connection, entry, info, keyFix } = route
  const whole = withoutRefusedImages(viewFor(ask.request, info), ask.session)
  let request = whole
  const onNotice = (text: string): void => noticeOnce(ask.session, text)
  const subject = { choice: request, entry, keyFix, mask: (text: string) => secrets.mask(text) }

  for (let failures = 1; ; failures++) {
    ask.signal.throwIfAborted()
    const outcome = await attempt(
      adapter,
      { connection, request, info, sessionId: ask.session?.id, onNotice },
      ask,
      config,
    )
    if (outcome.reply) {
      const usage = meter(ask, route, outcome.reply)
      hooks.usage.call(usage, ask)
      if (usage.cost === null) router.noteUnpriced(request)
      warnIfCut(ask, route, outcome.reply)
      const content = hasFilledWindow(outcome.reply, info) ? undefined : answerIn(outcome.reply, ask)
      if (content && request !== whole && ask.session) recordRefusal(ask.session, whole)
      if (content) return { content, finish: outcome.reply.finish === 'length' ? 'length' : 'stop', usage }
    } else {
      // Providers charge for a reply that broke off, so budgets must see it.
      const { usage }: AdapterFailure = asRecord(outcome.thrown)
      const content = [{ type: 'text' as const, text: outcome.streamed ?? '' }]
      if (outcome.streamed !== undefined || usage?.inputTokens)
        hooks.usage.call(meter(ask, route, { content, usage }), ask)
    }
    ask.signal.throwIfAborted()
    const thrown = outcome.reply ? faultOf(outcome.reply, info) : outcome.thrown
    if (outcome.reply || outcome.streamed) ask.onDelta?.({ type: 'discard' })
    const explained = explain(thrown, subject)
    if (explained.window) router.noteWindow(request, { refusedAbove: explained.window })
    if (refusesImage(thrown, request)) {
      ask.session?.notify({ text: `${explained.error.message} Sending it without images.`, actor: ACTOR })
      request = viewFor(ask.request, { images: false })
    } else await awaitRetry(explained, failures, ask, config)
  }
}

/** A reply that ended because the window was full, and not at a limit of its own. */
function hasFilledWindow({ finish, usage }: AdapterReply, { contextWindow = Infinity }: ModelInfo): boolean {
  const { inputTokens = 0, outputTokens = 0 } = usage ?? {}
  return finish === 'length' && inputTokens > contextWindow / 2 && inputTokens + outputTokens >= contextWindow * 0.99
}

function faultOf(reply: AdapterReply, info: ModelInfo): Error {
  if (hasFilledWindow(reply, info)) return failure('the reply filled the window', { code: 'context_length_exceeded' })
  return failure('the reply was empty', { retryable: true })
}

function warnIfCut(
  { session, request }: Ask,
  { connection, info, statedWindow }: Route,
  { usage }: AdapterReply,
): void {
  const server = LOCAL_SERVERS[connection.provider ?? '']
  if (!server || !wasCut(request, usage?.inputTokens, statedWindow ?? info.contextWindow)) return
  const text = `${connection.id} seems to have cut the prompt, so ${request.model} has not seen all of it. To mend that, ${server.remedy}.`
  noticeOnce(session, text)
}

/** The content to hand on, or undefined if the model said nothing. */
function answerIn(reply: AdapterReply, ask: Ask): ReplyPart[] | undefined {
  const content = settleCalls(reply, ask.request.messages)
  if (reply.finish === 'length' || callsOf(content).length > 0 || textOf(content).trim()) return content
  const text = reasoningOf(content)
  if (!text.trim()) return undefined
  // A plugin judges such a reply for itself, but a turn would end in silence.
  if (ask.purpose !== 'turn') return content
  ask.session?.notify({
    text: 'The model sent only reasoning, so that is shown as its answer.',
    actor: ACTOR,
  })
  ask.onDelta?.({ type: 'text', text })
  return [...content.filter(part => part.type !== 'text'), { type: 'text', text }]
}

function meter(ask: Ask, { entry, info }: Route, reply: Pick<AdapterReply, 'content' | 'usage'>): Usage {
  const { session, purpose, request, actor = 'model' } = ask
  const { tokens, estimated } = countTokens(request, reply.content, reply.usage)
  const charged = { ...tokens, cacheWriteTokens: reply.usage?.cacheWriteTokens }
  const price = costOf(charged, info.price, priceFactor(entry.offPeak, new Date()))
  const cost = asCount(reply.usage?.cost) ?? (price === null ? null : price + (asCount(reply.usage?.fee) ?? 0))
  const usage = { ...tokens, cost }
  const data = { purpose, connection: request.connection, model: request.model, usage, ...(estimated && { estimated }) }
  if (session && !session.closed) session.append({ type: 'usage', actor, data })
  return usage
}
