import type { Call, Policy } from '../tools/api.ts'
import type { Judgement } from './judge.ts'
import type { Parts } from './parts.ts'
import type { TurnWatch } from './turns.ts'

const CUT_OFF = 'Three calls in a row were denied before this one, so it did not run.'

export function createPolicy(parts: Parts, turns: TurnWatch, judgements: WeakMap<Call, Judgement>): Policy {
  return {
    async judge(call) {
      if (await turns.isCutOff(call)) return { decision: 'deny', reason: CUT_OFF }
      const judgement = await (await import('./judge.ts')).judge(parts, call)
      judgements.set(call, judgement)
      if (judgement.isRefusedWrite) turns.refusedWrite(call.session)
      return judgement.verdict
    },
    mayRead: ({ call, path }) => judgements.get(call)?.mayRead(path) ?? false,
    answered: ({ call, answer, grants }) => parts.grants.remember({ session: call.session, answer, rules: grants }),
  }
}
