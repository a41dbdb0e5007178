import type { Agent } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { pathPatterns } from './rule.ts'

const WEAKER =
  "Commands run without dscode's sandbox, so rules that deny reading are weaker: they cannot stop a script, or a search such as `grep -r`. The file tools still obey them."

/** Only a sandbox keeps a file from a command that does not name it. */
export function warnOfWeakerRules(agent: Agent, { rights, config, processes, permissions }: Dependencies): void {
  const told = new WeakSet<Session>()
  // At each step, since the preset and the rules can change.
  agent.hooks.step.tapPromise('permissions', async ({ session }) => {
    if (session.parent || told.has(session) || rights.preset(session) === 'read-only') return
    const rules = [...rights.ownRules('deny', session), ...rights.addedRules('deny', session).map(({ rule }) => rule)]
    if (config.denyRead.length + pathPatterns('read', rules).length === 0) return
    if ((await processes.isSandboxed(session)) && !permissions.paths(session).hidesNothing) return
    told.add(session)
    session.notify({ text: WEAKER, actor: ACTOR })
  })
}
