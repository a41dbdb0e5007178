import { codeOf, messageOf } from '../../lib/errors.ts'
import { withCommas } from '../../lib/words.ts'
import type { Turn } from '../agent/api.ts'
import { compact, type Dependencies, type Job } from './compact.ts'
import { breakdown } from './report.ts'

/** Summaries cost money, so a turn gets only this many in a row that do not help. */
const MAX_TRIES = 3

const fruitlessTries = new WeakMap<Turn, number>()
const overflows = new WeakMap<Turn, { step: number; count: number }>()

/** Before a request that is near the limit. */
export async function makeRoom(deps: Dependencies, turn: Turn): Promise<void> {
  const tries = fruitlessTries.get(turn) ?? 0
  const outcome = tries < MAX_TRIES ? await attempt(deps, turn, 'threshold') : 'given up'
  const { used, limit = Infinity } = deps.gauge(turn.session)
  if (outcome === 'done' || outcome === 'failed') {
    fruitlessTries.set(turn, used < limit * deps.threshold ? 0 : tries + 1)
  }
  if (outcome !== 'given up' || used <= limit) return
  const problem = `The conversation is over its context limit of ${withCommas(limit)} tokens.`
  turn.end({ reason: 'blocked', message: explain(deps, turn, problem) })
}

/** After a request that the provider refused as too long. Either there is now more room, or the turn has ended. */
export async function recover(deps: Dependencies, turn: Turn, error: unknown): Promise<void> {
  const earlier = overflows.get(turn)
  const count = earlier?.step === turn.steps ? earlier.count + 1 : 1
  overflows.set(turn, { step: turn.steps, count })
  const outcome = count <= MAX_TRIES ? await attempt(deps, turn, 'overflow') : 'given up'
  if (outcome !== 'done') turn.end({ reason: 'error', message: explain(deps, turn, messageOf(error)) })
}

async function attempt(deps: Dependencies, turn: Turn, cause: Job['cause']): Promise<'done' | 'nothing' | 'failed'> {
  const { session, signal } = turn
  const actor = 'plugin:compaction'
  try {
    const text = await compact(deps, { session, signal, cause })
    if (text) session.notify({ text, actor })
    return text ? 'done' : 'nothing'
  } catch (error) {
    signal.throwIfAborted()
    if (codeOf(error) === 'LIMIT_REACHED') turn.end({ reason: 'blocked', message: messageOf(error) })
    else session.notify({ text: `Compaction failed. ${messageOf(error)}`, actor })
    return 'failed'
  }
}

function explain({ agent }: Dependencies, { session }: Turn, problem: string): string {
  const request = agent.request(session)
  const largest = request ? breakdown(request).slice(0, 4).join('; ') : ''
  return `${problem} Compaction could not make enough room. What fills it, in tokens: ${largest}. Use /clear, a shorter message, or a larger window (--context, --model).`
}
