import type { Session } from '../sessions/api.ts'
import type { Call, Policy } from '../tools/api.ts'
import type { Judgement } from './judge.ts'
import type { Parts } from './parts.ts'

export function createPolicy(parts: Parts, onRefusedWrite: (session: Session) => void): Policy {
  const judgements = new WeakMap<Call, Judgement>()
  return {
    async judge(call) {
      const judgement = await (await import('./judge.ts')).judge(parts, call)
      judgements.set(call, judgement)
      if (judgement.isRefusedWrite) onRefusedWrite(call.session)
      return judgement.verdict
    },
    mayRead: ({ call, path }) => judgements.get(call)?.mayRead(path) ?? false,
    answered: ({ call, answer, grants }) => parts.grants.remember({ session: call.session, answer, rules: grants }),
  }
}
