import { STAGE } from '../../lib/stages.ts'
import type { Agent } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import { ACTOR } from './dependencies.ts'
import type { Rights } from './rights.ts'
import { namesTool, parseRule, type Rule } from './rule.ts'

/** With a pattern, these speak of a path, a command or a host, whichever tools there are. */
const SUBJECTS = ['read', 'grep', 'glob', 'write', 'edit', 'apply_patch', 'bash', 'host']

/** A mistyped rule would otherwise allow or deny nothing, in silence. */
export function warnOfUnknownTools({ agent, tools, rights }: { agent: Agent; tools: Tools; rights: Rights }): void {
  const checked = new WeakMap<Session, Set<string>>()
  let known: string[] = []

  function isKnown(rule: Rule): boolean {
    if (rule.tool === 'escalate' || (rule.pattern !== undefined && SUBJECTS.includes(rule.tool))) return true
    return known.some(name => namesTool(rule, name))
  }

  // Ahead of every tap that narrows the list.
  tools.hooks.offer.tap({ name: 'permissions', stage: STAGE.listEveryTool }, all => {
    known = all.map(({ name }) => name)
    return all
  })
  // Some tools are found only as a turn starts.
  agent.hooks.step.tap('permissions', ({ session }) => {
    if (session.parent) return
    const seen = checked.get(session) ?? new Set()
    checked.set(session, seen)
    const byKind = {
      allow: rights.list('allow', session),
      deny: rights.ownRules('deny', session),
      ask: rights.ownRules('ask', session),
    }
    for (const [kind, rules] of Object.entries(byKind)) {
      for (const rule of rules) {
        if (seen.has(rule)) continue
        seen.add(rule)
        if (isKnown(parseRule(rule))) continue
        const text = `The ${kind} rule ${rule} names no known tool, so it has no effect. Check its spelling.`
        session.notify({ text, actor: ACTOR })
      }
    }
  })
}
