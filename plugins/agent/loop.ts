import { callsOf } from '../../kit/content.ts'
import type { Agent, Ending } from './api.ts'
import type { RunningTurn } from './turn.ts'

/** A model that keeps running out of tokens in the middle of a call gets this many tries. */
const MAX_CUT_REPLIES = 3
const OUT_OF_TOKENS: Ending = { reason: 'max-tokens', message: 'The model ran out of output tokens.' }

/** Everything else that shapes a turn is a tap on one of these hooks. */
export async function runLoop(turn: RunningTurn, hooks: Agent['hooks']): Promise<Ending> {
  await turn.waitFor(hooks.turnStart.promise(turn))
  for (let cutReplies = 0; ; ) {
    await turn.takeMessages()
    if (!turn.ending) await turn.waitFor(hooks.step.promise(turn))
    if (turn.ending) return turn.ending

    const reply = await turn.ask()
    if (!reply) continue
    const calls = callsOf(reply.content)
    await turn.runCalls(calls)

    cutReplies = reply.finish === 'length' ? cutReplies + 1 : 0
    if (cutReplies >= (calls.length > 0 ? MAX_CUT_REPLIES : 1)) return OUT_OF_TOKENS
    if (calls.length > 0 || turn.ending || turn.isSteered()) continue
    const goesOn = await turn.waitFor(hooks.turnEnd.promise(turn))
    if (goesOn !== true && !turn.isSteered()) return turn.ending ?? { reason: 'completed' }
  }
}
