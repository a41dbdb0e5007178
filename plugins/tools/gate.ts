import type { Undo } from '../../host/api.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Approvals } from '../approvals/api.ts'
import type { Call, Objection, Policy, Replacement, Tools, Verdict } from './api.ts'

const NO_POLICY: Policy = {
  judge: ({ action }) =>
    action.effect === 'read' || action.effect === 'session'
      ? { decision: 'allow' }
      : {
          decision: 'ask',
          reason: `Calls that ${action.effect === 'network' ? 'use the network' : action.effect} need approval.`,
        },
}

/** Decides whether a call may run: policy, then guards, then approval. Any failure along the way means no. */
export class Gate {
  readonly #approvals: Approvals
  readonly #guards: Tools['hooks']['guard']
  #policy = NO_POLICY

  constructor(approvals: Approvals, guards: Tools['hooks']['guard']) {
    this.#approvals = approvals
    this.#guards = guards
  }

  addPolicy(policy: Policy): Undo {
    if (this.#policy !== NO_POLICY) {
      const hint = "Replace the module of the policy's row, or add a guard instead."
      throw new DscodeError('POLICY_TAKEN', { message: 'There can be only one policy.', hint })
    }
    this.#policy = policy
    return () => {
      if (this.#policy === policy) this.#policy = NO_POLICY
    }
  }

  mayRead(call: Call, path: string): boolean {
    return this.#policy.mayRead?.({ session: call.session, call, path }) ?? true
  }

  /** Why the call is refused, or what takes its place. Undefined if it may run. */
  async refusal(call: Call): Promise<string | Replacement | undefined> {
    try {
      const verdict = await this.#policy.judge(call)
      if (verdict.decision !== 'allow' && verdict.decision !== 'ask') return reasonOf(verdict)
      const heard = await this.#hearGuards(call)
      const objections = heard.filter(answer => answer.decision !== 'replace')
      const denial = objections.find(({ decision }) => decision !== 'ask')
      if (denial) return reasonOf(denial)
      const replacement = heard.find(answer => answer.decision === 'replace')
      if (replacement) return replacement
      return verdict.decision === 'allow' && objections.length === 0
        ? undefined
        : await this.#ask(call, verdict, objections)
    } catch (error) {
      return `A permission check failed: ${messageOf(error)}`
    }
  }

  /** Firing the hook would stop at the first objection, and so let one guard's question hide another's denial. */
  async #hearGuards(call: Call): Promise<(Objection | Replacement)[]> {
    const objections: (Objection | Replacement)[] = []
    for (const guard of this.#guards.taps) {
      const objection = await guard.fn(call)
      // Only the policy can allow, so from a guard that means no more than silence does.
      if (objection && objection.decision !== 'allow') objections.push(objection)
    }
    return objections
  }

  async #ask(call: Call, verdict: Verdict, objections: Objection[]): Promise<string | undefined> {
    const { id: callId, name: tool, action, session, actor, signal } = call
    const why = [...(verdict.decision === 'allow' ? [] : [verdict]), ...objections].map(reasonOf).join(' ')
    // A grant would not silence a guard, so none is offered when one asks.
    const grants = verdict.decision === 'ask' && objections.length === 0 ? (verdict.grants ?? []) : []
    const question = { tool, callId, action, why, grants }
    const answer = await this.#approvals.ask({ session, question, actor, signal })
    this.#policy.answered?.({ call, answer, grants })
    return answer.decision === 'allow' ? undefined : `${why} ${answer.message ?? 'The user said no.'}`
  }
}

function reasonOf(objection: Objection): string {
  return objection.reason || 'A guard objected.'
}
