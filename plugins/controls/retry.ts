import { remaining } from '../../kit/remaining.ts'
import type { Agent } from '../agent/api.ts'
import type { CommandResult } from '../commands/api.ts'
import type { InputPart } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'

const GO_ON = 'Your last turn ended early. Go on with my request from where you stopped.'

export function retry(agent: Agent, session: Session): CommandResult {
  if (agent.turn(session)) return { text: 'A turn is running. Stop it first.' }
  const log = remaining(session)
  const start = log.last({ type: 'turn.start' })
  const [first] = start ? log.events({ after: start.seq, types: ['user', 'inbox.withdrawn'] }) : []
  if (!first) return { text: 'There is no turn to retry.' }

  const end = log.last({ type: 'turn.end' })
  const isInConversation = first.type === 'user' && !isReplacedAfter(session, end?.seq ?? 0)
  // The model still has the message and what it did about it, which must not be done twice.
  if (isInConversation && end?.data.reason !== 'completed') return { send: GO_ON }
  const content = asSent(session, first.data.key) ?? (first.type === 'user' ? first.data.content : undefined)
  if (!content) return { text: 'There is no turn to retry.' }
  agent.send({ session, content, actor: 'user' })
  return {}
}

/** As by compaction or /clear. A rewind leaves the turns that remain as they were. */
function isReplacedAfter(session: Session, after: number): boolean {
  return [...remaining(session).events({ after, types: ['epoch'] })].some(({ data }) => data.reason !== 'rewind')
}

/** The message before plugins added to it, since they will again. */
function asSent(session: Session, key: string): InputPart[] | undefined {
  let event = session.last({ type: 'inbox' })
  while (event && event.data.key !== key) event = session.last({ type: 'inbox', before: event.seq })
  return event?.data.content
}
