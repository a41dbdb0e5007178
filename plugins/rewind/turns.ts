import { remaining } from '../../kit/remaining.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { Session } from '../sessions/api.ts'

export interface PastTurn {
  /** Counts from 1, among the turns that the conversation has now. */
  number: number
  /** The sequence numbers of its start, and of whatever came next: a turn, a rewind or the end of the log. */
  start: number
  end: number
  /** The message that began it. */
  text: string
  /** The user wrote that message, and no plugin. */
  isFromUser: boolean
  changedFiles: number
}

const TYPES = ['turn.start', 'user', 'files.changed', 'rewind', 'rewound'] as const

/** Oldest first, without those that a rewind has dropped. */
export function turnsOf(session: Session): PastTurn[] {
  const turns: Omit<PastTurn, 'number'>[] = []
  let turn: Omit<PastTurn, 'number' | 'start' | 'text' | 'isFromUser'> & { text?: string } = {
    end: session.position + 1,
    changedFiles: 0,
  }
  for (const event of [...remaining(session).events({ types: TYPES })].reverse()) {
    if (event.type === 'user') turn.text = event.data.content.find(part => part.type === 'text')?.text ?? ''
    else if (event.type === 'files.changed') turn.changedFiles = event.data.paths.length
    else {
      if (event.type === 'turn.start' && turn.text !== undefined) {
        turns.push({ ...turn, text: turn.text, start: event.seq, isFromUser: event.actor.startsWith('user') })
      }
      turn = { end: event.type === 'rewound' ? event.data.to : event.seq, changedFiles: 0 }
    }
  }
  return turns.reverse().map((past, index) => ({ ...past, number: index + 1 }))
}

/** By its number, or `last`. */
export function findTurn(session: Session, word: string): PastTurn {
  const turns = turnsOf(session)
  const turn = word === 'last' ? turns.at(-1) : turns.find(({ number }) => String(number) === word)
  if (turn) return turn
  const hint = turns.length > 0 ? `Give a number from 1 to ${turns.length}, or "last".` : 'The conversation is empty.'
  throw new DscodeError('TURN_UNKNOWN', { message: `There is no turn "${word}".`, hint })
}
