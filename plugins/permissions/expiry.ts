import { STAGE } from '../../lib/stages.ts'
import type { Agent } from '../agent/api.ts'
import type { Session, SessionSettings, Sessions, SettingChanges } from '../sessions/api.ts'
import type { Preset } from './api.ts'
import { ACTOR } from './dependencies.ts'
import { FULL_ACCESS } from './presets.ts'

/**
 * Full access and `passEnv` are logged like any setting, for the record. They are taken back when the client that chose
 * them has gone, or else when the session is next opened, unless that run has given them again.
 */
export function expireOnResume({ agent, sessions }: { agent: Agent; sessions: Sessions }): void {
  const givenNow = new WeakMap<Session, SettingChanges>()
  sessions.hooks.event.tap('permissions', (event, session) => {
    if (event.type === 'settings') givenNow.set(session, { ...givenNow.get(session), ...event.data.changes })
  })
  agent.hooks.open.tap({ name: 'permissions', stage: STAGE.expirePermissions }, session => {
    const stored = sessions.find(session.id).settings
    const given = givenNow.get(session) ?? {}
    const changes: SettingChanges = {}
    if (stored.permission === FULL_ACCESS && !given.permission) changes.permission = presetBeforeFullAccess(session)
    if (stored.passEnv && !given.passEnv) changes.passEnv = null
    const keys = Object.keys(changes) as (keyof SessionSettings)[]
    if (keys.length === 0) return
    const overridden = keys.filter(key => JSON.stringify(session.settings[key]) !== JSON.stringify(stored[key]))
    const overrides = Object.fromEntries(overridden.map(key => [key, session.settings[key]]))
    session.configure({ changes, actor: ACTOR })
    session.override(overrides)
  })
  agent.hooks.handover.tap('permissions', (session, keys) => {
    const { permission, passEnv } = session.settings
    const changes: SettingChanges = {}
    if (keys.includes('permission') && permission === FULL_ACCESS) changes.permission = presetBeforeFullAccess(session)
    if (keys.includes('passEnv') && passEnv) changes.passEnv = null
    if (Object.keys(changes).length > 0) session.configure({ changes, actor: ACTOR })
  })
}

function presetBeforeFullAccess(session: Session): Preset | null {
  const chosen = [...session.events({ types: ['settings'] })].map(({ data }) => data.changes.permission)
  return chosen.findLast(preset => preset !== undefined && preset !== FULL_ACCESS) ?? null
}
