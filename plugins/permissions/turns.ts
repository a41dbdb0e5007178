import { textOf } from '../../kit/content.ts'
import { rootOf } from '../../lib/root-session.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Agent, Turn } from '../agent/api.ts'
import type { Session, Sessions } from '../sessions/api.ts'
import type { Call, Tools } from '../tools/api.ts'
import { Denials } from './denials.ts'
import type { Rights } from './rights.ts'

const UNTRUSTED = 'A write was refused because this folder is not trusted. If you trust what is in it, add --trust.'

interface Dependencies {
  agent: Agent
  sessions: Sessions
  tools: Tools
  rights: Rights
}

export interface TurnWatch {
  /** Reports a write that `read-only` refused. */
  refusedWrite(session: Session): void
  /** Whether the call comes after the denial that ended its turn. */
  isCutOff(call: Call): Promise<boolean>
}

/** Ends turns as `blocked` when refusals call for it. */
export function watchTurns({ agent, sessions, tools, rights }: Dependencies): TurnWatch {
  const denials = new WeakMap<Turn, Denials>()
  const lackedTrust = new WeakSet<Turn>()

  function refusedWrite(session: Session): void {
    const turn = agent.turn(rootOf(session))
    if (turn && rights.restraint(session) === 'untrusted') lackedTrust.add(turn)
  }

  function denialsIn(turn: Turn): Denials {
    const known = denials.get(turn) ?? new Denials()
    denials.set(turn, known)
    return known
  }

  function decided(turn: Turn, callId: string, denied: string | undefined): void {
    const count = denialsIn(turn).decided(callId, { isDenied: denied !== undefined })
    if (!count) return
    const cause = lackedTrust.has(turn) ? UNTRUSTED : `The last: ${denied}`
    turn.end({ reason: 'blocked', message: `${count} calls in a row were denied. ${cause}` })
  }

  async function isCutOff({ id, session }: Call): Promise<boolean> {
    const turn = agent.turn(session)
    return turn ? denialsIn(turn).isCutOff(id) : false
  }

  sessions.hooks.event.tap('permissions', ({ type, data, actor }, session) => {
    const turn = agent.turn(session)
    if (!turn) return
    if (type === 'tool.result') decided(turn, data.id, data.denied)
    else if (type === 'tool.call' && (actor === 'model' || actor === 'sub-agent')) denialsIn(turn).called(data)
  })
  tools.hooks.before.tap({ name: 'permissions', stage: STAGE.countRefusals }, ({ id, session }) => {
    const turn = agent.turn(session)
    if (turn) decided(turn, id, undefined)
  })
  // A write that the command's text does not show is refused by the sandbox, and only its output tells of that.
  tools.hooks.result.tap('permissions', (result, { action, session }) => {
    if (action.sandboxed && !result.ok && /read-only file system/i.test(textOf(result.content))) refusedWrite(session)
    return result
  })
  agent.hooks.turnEnd.tap({ name: 'permissions', stage: STAGE.countRefusals }, turn => {
    if (lackedTrust.has(turn) && !rights.isTrusted) turn.end({ reason: 'blocked', message: UNTRUSTED })
    return undefined
  })
  return { refusedWrite, isCutOff }
}
