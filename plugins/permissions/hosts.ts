import type { Question } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'
import type { HostRequest } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { FULL_ACCESS } from './presets.ts'
import { review } from './reviewer.ts'
import { literal, plainHost, type Rule } from './rule.ts'
import { rulebooks } from './rulebook.ts'

interface Asked {
  /** Undefined if the question was withdrawn. */
  answer: Promise<boolean | undefined>
  isSettled: boolean
}

/** Decides which hosts sandboxed commands may reach. */
export class Hosts {
  readonly #deps: Dependencies
  readonly #asked = new WeakMap<Session, Map<string, Asked>>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async allow(request: HostRequest): Promise<boolean> {
    const { session, signal } = request
    const host = plainHost(request.host)
    const preset = this.#deps.rights.preset(session)
    const { allow, ask, deny } = rulebooks(this.#deps, { session, tool: 'host' })
    if (signal.aborted || preset === 'read-only' || deny.forTool() || deny.forHost(host)) return false
    const askRule = ask.forTool() ?? ask.forHost(host)
    if (!askRule && (preset === FULL_ACCESS || allow.forTool() || allow.forHost(host))) return true

    const asked = this.#askedIn(session)
    const entry = asked.get(host) ?? { answer: this.#ask({ ...request, host }, askRule), isSettled: false }
    asked.set(host, entry)
    const answer = await entry.answer
    entry.isSettled = true
    if (answer !== undefined) return answer
    // The connection that raised the question has gone, but this one may still wait.
    if (asked.get(host) === entry) asked.delete(host)
    return this.allow(request)
  }

  /** A command opens many connections, so an answer for once holds until a call starts or ends. */
  #askedIn(session: Session): Map<string, Asked> {
    const known = this.#asked.get(session)
    if (known) return known
    const asked = new Map<string, Asked>()
    this.#asked.set(session, asked)
    session.subscribe(({ type }) => {
      if (type !== 'tool.call' && type !== 'tool.result') return
      for (const [host, { isSettled }] of asked) if (isSettled) asked.delete(host)
    })
    return asked
  }

  async #ask({ session, host, command, signal }: HostRequest, askRule?: Rule): Promise<boolean | undefined> {
    const { approvals, grants, rights } = this.#deps
    const rules = askRule ? [] : [`host(${literal(host)})`]
    const question: Question = {
      tool: 'bash',
      action: { effect: 'network', summary: `connect to ${host}`, command },
      why: askRule
        ? `A command wants to reach ${host}, which the ask rule ${askRule.text} covers.`
        : `A command wants to reach ${host}, which is not yet allowed (--allow-host ${host}).`,
      grants: rules,
    }
    try {
      if (rights.preset(session) === 'auto-review' && !askRule) {
        const { decision } = await review(this.#deps, { session, question, signal })
        if (decision !== 'ask') return decision === 'allow'
      }
      const answer = await approvals.ask({ session, question, actor: session.parent ? 'sub-agent' : 'model', signal })
      grants.remember({ session, answer, rules })
      return signal.aborted ? undefined : answer.decision === 'allow'
    } catch {
      // The question or its answer could not be logged, and what is not in the log may not take effect.
      return false
    }
  }
}
