import type { Agent, Turn } from '../agent/api.ts'
import type { Sessions } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import { Repeats } from './repeats.ts'

const REMIND_AT = 3

const STOP_AT = 8

/** Reminds a model that repeats itself, and in the end stops its turn. */
export function watchForRepeats({ agent, sessions, tools }: { agent: Agent; sessions: Sessions; tools: Tools }): void {
  const byTurn = new WeakMap<Turn, Repeats>()
  agent.hooks.turnStart.tap('limits', turn => void byTurn.set(turn, new Repeats(tools.outputFolder(turn.session.id))))
  sessions.hooks.event.tap('limits', (event, session) => {
    const turn = agent.turn(session)
    const count = turn && byTurn.get(turn)?.count(event)
    if (event.type !== 'tool.result') return
    const repeated = `the same ${event.data.name} call has given the same result ${count} times`
    if (count === REMIND_AT) {
      const text = `Reminder: ${repeated}. Do not repeat it: try another way, or say what is in the way. At ${STOP_AT} the turn is stopped.`
      agent.tell({ session, topic: 'limits', text, actor: 'plugin:limits' })
    } else if (count === STOP_AT) {
      turn?.end({ reason: 'blocked', message: `The turn reached the limit on repeated calls: ${repeated}.` })
    }
  })
}
