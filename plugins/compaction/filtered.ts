import { sinceLastReply, textOf } from '../../kit/content.ts'
import { messageOf } from '../../lib/errors.ts'
import { counted } from '../../lib/words.ts'
import type { Agent, Turn } from '../agent/api.ts'
import type { Message } from '../models/api.ts'

const NOTE = "[This result was left out: the provider's content filter refused it. Do not fetch the same text again.]"
/** A model that keeps fetching what is refused would never end its turn. */
const MAX_DROPS = 3

const drops = new WeakMap<Turn, number>()

/**
 * A filter reads the whole history, so text that it refuses would fail every later request. All before the last reply
 * has passed it, which leaves the results after that. Undefined if there are none.
 */
export function dropNewestResults(agent: Agent, turn: Turn, error: unknown): true | undefined {
  const { session } = turn
  const messages = agent.request(session)?.messages ?? []
  const newest = sinceLastReply(messages).filter(({ role, content }) => role === 'tool' && textOf(content) !== NOTE)
  if (newest.length === 0) return undefined
  const withNote = (message: Message): Message =>
    newest.includes(message) ? { ...message, content: [{ type: 'text', text: NOTE }] } : message
  const actor = 'plugin:compaction'
  agent.startEpoch({ session, reason: 'filter', messages: messages.map(withNote), actor })
  const text = `${messageOf(error)} Leaving out the newest ${counted(newest.length, 'tool result')}.`
  session.notify({ text, actor })
  drops.set(turn, (drops.get(turn) ?? 0) + 1)
  if (drops.get(turn) === MAX_DROPS) {
    turn.end({ reason: 'error', message: `A content filter has refused ${MAX_DROPS} steps. Send a message to go on.` })
  }
  return true
}
