import { ACCESS_TOPIC, accessSentence } from '../../kit/told-access.ts'
import type { Agent } from '../agent/api.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import { ACTOR } from './dependencies.ts'
import { MEANINGS } from './presets.ts'
import type { Restraint, Rights } from './rights.ts'

const NOTICES: Record<Restraint, string> = {
  untrusted:
    'This folder is not trusted, so the session is read-only and loads only its instruction files. See --trust.',
  'holds-home': 'This workspace contains your home folder, so the session is read-only. Start in a project folder.',
}

/** Tells the model, the user and every client what a session may do. */
export function announce({ agent, secrets, rights }: { agent: Agent; secrets: Secrets; rights: Rights }): void {
  function forModel(session: Session): string {
    const preset = rights.preset(session)
    const access = accessSentence(preset, { isUntrusted: rights.restraint(session) === 'untrusted' })
    const added = rights.list('addDirs', session)
    const folders = added.length > 0 ? ` Also in the workspace: ${added.join(', ')}.` : ''
    return `${access} ${MEANINGS[preset]}${folders} Never work around a denial.`
  }

  function noticesFor(session: Session): string[] {
    const restraint = rights.isTrusted ? rights.restraint(session) : 'untrusted'
    const keys = rights
      .list('passEnv', session)
      .filter(name => secrets.isKnown({ name, value: process.env[name] ?? '' }))
    return [
      ...(restraint ? [NOTICES[restraint]] : []),
      ...keys.map(name => `${name} holds a provider key, so --pass-env does not let it through.`),
    ]
  }

  agent.addFacts(session => ({ permission: rights.preset(session) }))
  agent.addContext({ topic: ACCESS_TOPIC, render: forModel })
  agent.hooks.open.tap('permissions', session => {
    if (!session.parent) for (const text of noticesFor(session)) session.notify({ text, actor: ACTOR })
  })
}
