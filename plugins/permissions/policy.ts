import type { Call, Policy } from '../tools/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { Judgement } from './judge.ts'
import type { TurnWatch } from './turns.ts'

const CUT_OFF = 'Three calls in a row were denied before this one, so it did not run.'

export function createPolicy(deps: Dependencies, turns: TurnWatch, judgements: WeakMap<Call, Judgement>): Policy {
  return {
    async judge(call) {
      if (await turns.isCutOff(call)) return { decision: 'deny', reason: CUT_OFF }
      const judgement = await (await import('./judge.ts')).judge(deps, call)
      judgements.set(call, judgement)
      if (judgement.isRefusedWrite) turns.refusedWrite(call.session)
      return judgement.verdict
    },
    mayRead: ({ call, path }) => judgements.get(call)?.mayRead(path) ?? false,
    answered: ({ call, answer, grants }) => deps.grants.remember({ session: call.session, answer, rules: grants }),
  }
}
