import { remaining } from '../../kit/remaining.ts'
import type { Session } from '../sessions/api.ts'
import { turnsOf } from './turns.ts'

/** Names the rewind that drops all that a provider has not yet taken. Undefined if there is no turn to go back to. */
export function wayOut(session: Session): string | undefined {
  const taken = [...remaining(session).events({ types: ['usage'] })].filter(({ data }) => data.purpose === 'turn')
  const last = taken.at(-1)
  if (last && last.data.connection !== session.settings.connection) {
    const back = `"/model ${last.data.connection}/${last.data.model}"`
    return `The cause may be in any turn, since another provider has answered so far. To go on, send ${back}, or "/clear".`
  }
  const answeredAt = last?.seq ?? 0
  const turns = turnsOf(session)
  const answered = turns.findLast(({ start }) => start < answeredAt)
  const turn = turns.find(({ start }) => start > answeredAt) ?? answered
  if (!turn) return undefined
  const line = (number: number): string => `"/rewind ${number} conversation --yes"`
  const advice = `To go on, send ${line(turn.number)}, which leaves your files as they are, and ask in other words.`
  if (!answered) return `${advice} If any message is refused, the cause is in the project's instructions.`
  // The last reply has never been sent back, so it may be the cause.
  return answered === turn ? advice : `${advice} If any message is refused, send ${line(answered.number)}.`
}
