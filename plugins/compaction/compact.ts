import { withCommas } from '../../lib/words.ts'
import type { Agent } from '../agent/api.ts'
import type { Message, ModelRequest, Models } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Compaction } from './api.ts'
import { sizeOfMessages, sizeOfRequest } from './size.ts'
import { SUMMARY_TOPIC, split, withoutOutput, withShorterOutput, withShorterRequests } from './split.ts'
import { summarise } from './summary.ts'

const MAX_RECENT_TOKENS = 20_000
/** A summary of less than this would hardly be shorter. */
const WORTH_A_SUMMARY_TOKENS = 200

export interface Dependencies {
  agent: Agent
  models: Models
  hooks: Compaction['hooks']
  /** The share of the limit at which compaction starts by itself. */
  threshold: number
  gauge(session: Session): { used: number; limit?: number }
}

export interface Job {
  session: Session
  signal: AbortSignal
  cause: 'manual' | 'threshold' | 'overflow'
  focus?: string
}

/** Makes the messages of the next epoch. */
type Plan = () => Promise<{ messages: Message[]; how: string }>

/** Says what it did, or returns undefined if nothing is worth compacting. If it throws, nothing has changed. */
export async function compact(deps: Dependencies, job: Job): Promise<string | undefined> {
  const { agent, models, hooks, gauge } = deps
  const { session, signal, cause } = job
  const logged = agent.request(session)
  if (!logged) return undefined
  const request = { ...logged, ...models.resolve({ wanted: {}, current: session.settings }) }
  const plan = choosePlan(deps, job, request)
  if (!plan) return undefined

  const before = gauge(session).used
  const event = { session, signal, trigger: cause === 'manual' ? ('manual' as const) : ('auto' as const) }
  await hooks.before.promise(event)
  const { messages, how } = await plan()
  signal.throwIfAborted()
  if (cause === 'manual' && sizeOfMessages(messages) >= sizeOfMessages(request.messages)) return undefined
  // Plugins may have told the model something in the meantime.
  const since = agent.request(session)?.messages.slice(request.messages.length) ?? []
  agent.startEpoch({ session, reason: 'compaction', messages: [...messages, ...since], actor: 'plugin:compaction' })
  const after = gauge(session).used
  await hooks.after.promise(event)
  return `Compacted the conversation from about ${withCommas(before)} to ${withCommas(after)} tokens by ${how}. The next request will miss the cache.`
}

/** The least loss that makes enough room. */
function choosePlan({ models, gauge, threshold }: Dependencies, job: Job, request: ModelRequest): Plan | undefined {
  const { session, signal, cause, focus } = job
  const { used, limit = Infinity } = gauge(session)
  // After an overflow, the real window is smaller than this request, whatever the configured one says.
  const room = cause === 'overflow' ? Math.min(limit, used) : limit
  const total = sizeOfMessages(request.messages)
  const shorter = withShorterRequests(request.messages, room * threshold * 0.75)
  if (sizeOfMessages(shorter) < total * 0.9) {
    return async () => ({ messages: [...shorter], how: 'shortening an earlier message that was too long to send' })
  }
  const { older, standing, task, recent } = split(request.messages, Math.min(MAX_RECENT_TOKENS, room / 5, total / 3))
  const replaced = older.filter(message => !standing.includes(message) && !task.includes(message))
  const hasWork = replaced.some(message => message.role !== 'user' || message.topic !== SUMMARY_TOPIC)

  // The last step alone may be too much, and then its results have to give.
  const isCramped = sizeOfMessages(recent) > limit * threshold * 0.75 || (cause === 'overflow' && !hasWork)
  const kept = isCramped ? withShorterOutput(recent, Math.min(room, sizeOfMessages(recent)) / 3) : recent
  const pruned = [...withoutOutput(older), ...kept]
  const saved = total - sizeOfMessages(pruned)
  const prune: Plan = async () => ({ messages: pruned, how: 'dropping tool output' })
  // The provider's count may be above the estimate, and what is left is then taken to be as dense as the whole.
  const left = used * (1 - saved / sizeOfRequest(request))
  if (cause !== 'manual' && saved > 0 && left <= room * threshold * 0.6) return prune

  const isPressed = cause === 'overflow' || (cause === 'threshold' && used > sizeOfRequest(request) * 2)
  const isWorthIt = hasWork && (isPressed || sizeOfMessages(replaced) >= WORTH_A_SUMMARY_TOKENS)
  if (!isWorthIt) return saved > WORTH_A_SUMMARY_TOKENS ? prune : undefined
  return async () => {
    const summary = await summarise({ models, session, signal, request, older, focus, isTooLong: cause === 'overflow' })
    return { messages: [...standing, summary, ...task, ...kept], how: 'summarising older messages' }
  }
}
