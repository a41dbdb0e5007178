import { textOf } from '../../lib/content.ts'
import type { Agent, Turn } from '../agent/api.ts'
import type { Session, Sessions } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import { type Rights, rootOf } from './rights.ts'

const MAX_DENIALS_IN_A_ROW = 3
const UNTRUSTED = 'A write was refused because this folder is not trusted. If you trust what is in it, add --trust.'

interface Parts {
  agent: Agent
  sessions: Sessions
  tools: Tools
  rights: Rights
}

/** Ends turns as `blocked` when refusals call for it. Returns the way to report a write that `read-only` refused. */
export function watchTurns({ agent, sessions, tools, rights }: Parts): (session: Session) => void {
  const denials = new WeakMap<Turn, number>()
  const lackedTrust = new WeakSet<Turn>()

  function refusedWrite(session: Session): void {
    const turn = agent.turn(rootOf(session))
    if (turn && rights.restraint(session) === 'untrusted') lackedTrust.add(turn)
  }

  sessions.hooks.event.tap('permissions', (event, session) => {
    const turn = event.type === 'tool.result' && agent.turn(session)
    if (!turn) return
    const count = event.data.denied === undefined ? 0 : (denials.get(turn) ?? 0) + 1
    denials.set(turn, count)
    if (count < MAX_DENIALS_IN_A_ROW) return
    const cause = lackedTrust.has(turn) ? UNTRUSTED : `The last: ${event.data.denied}`
    turn.end({ reason: 'blocked', message: `${count} calls in a row were denied. ${cause}` })
  })
  // A write that the command's text does not show is refused by the sandbox, and only its output tells of that.
  tools.hooks.result.tap('permissions', (result, { action, session }) => {
    if (action.sandboxed && !result.ok && /read-only file system/i.test(textOf(result.content))) refusedWrite(session)
    return result
  })
  agent.hooks.turnEnd.tap({ name: 'permissions', stage: -100 }, turn => {
    if (lackedTrust.has(turn) && !rights.isTrusted) turn.end({ reason: 'blocked', message: UNTRUSTED })
    return undefined
  })
  return refusedWrite
}
