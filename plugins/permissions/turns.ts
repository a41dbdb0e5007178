import { textOf } from '../../lib/content.ts'
import { rootOf } from '../../lib/root-session.ts'
import type { Agent, Turn } from '../agent/api.ts'
import type { Session, Sessions } from '../sessions/api.ts'
import type { Call, Tools } from '../tools/api.ts'
import type { Rights } from './rights.ts'

const MAX_DENIALS_IN_A_ROW = 3
const UNTRUSTED = 'A write was refused because this folder is not trusted. If you trust what is in it, add --trust.'

interface Parts {
  agent: Agent
  sessions: Sessions
  tools: Tools
  rights: Rights
}

interface Denials {
  /** In a row, up to now. */
  count: number
  isCutOff: boolean
  /** The model's calls that are neither allowed nor refused yet, in order. */
  undecided: Map<string, { settled: Promise<void>; settle(): void }>
}

export interface TurnWatch {
  /** Reports a write that `read-only` refused. */
  refusedWrite(session: Session): void
  /** Whether the call comes after the denial that ended its turn. */
  isCutOff(call: Call): Promise<boolean>
}

/** Ends turns as `blocked` when refusals call for it. */
export function watchTurns({ agent, sessions, tools, rights }: Parts): TurnWatch {
  const denials = new WeakMap<Turn, Denials>()
  const lackedTrust = new WeakSet<Turn>()

  function refusedWrite(session: Session): void {
    const turn = agent.turn(rootOf(session))
    if (turn && rights.restraint(session) === 'untrusted') lackedTrust.add(turn)
  }

  function stateOf(turn: Turn): Denials {
    const state = denials.get(turn) ?? { count: 0, isCutOff: false, undecided: new Map() }
    denials.set(turn, state)
    return state
  }

  function decided(turn: Turn, callId: string, denied: string | undefined): void {
    const state = stateOf(turn)
    const call = state.undecided.get(callId)
    if (!call) return
    state.undecided.delete(callId)
    call.settle()
    state.count = denied === undefined ? 0 : state.count + 1
    if (state.count < MAX_DENIALS_IN_A_ROW) return
    state.isCutOff = true
    const cause = lackedTrust.has(turn) ? UNTRUSTED : `The last: ${denied}`
    turn.end({ reason: 'blocked', message: `${state.count} calls in a row were denied. ${cause}` })
  }

  async function isCutOff({ id, session }: Call): Promise<boolean> {
    const turn = agent.turn(session)
    const state = turn && stateOf(turn)
    if (!state?.undecided.has(id)) return false
    // Neighbouring reads run side by side, but each must know how those before it fared.
    for (const [earlier, { settled }] of [...state.undecided]) {
      if (earlier === id) break
      await settled
    }
    return state.isCutOff
  }

  sessions.hooks.event.tap('permissions', ({ type, data, actor }, session) => {
    const turn = agent.turn(session)
    if (!turn) return
    if (type === 'tool.result') decided(turn, data.id, data.denied)
    else if (type === 'tool.call' && (actor === 'model' || actor === 'sub-agent')) {
      // A call that a guard replaced is decided by the one that takes its place, which must not wait for it.
      const { undecided } = stateOf(turn)
      undecided.get(data.parent ?? '')?.settle()
      undecided.delete(data.parent ?? '')
      let settle = (): void => {}
      const settled = new Promise<void>(resolve => {
        settle = resolve
      })
      undecided.set(data.id, { settled, settle })
    }
  })
  tools.hooks.before.tap({ name: 'permissions', stage: -100 }, ({ id, session }) => {
    const turn = agent.turn(session)
    if (turn) decided(turn, id, undefined)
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
  return { refusedWrite, isCutOff }
}
