import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { DscodeError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import { withChanges } from '../../lib/records.ts'
import type { Automation, Changes, Definition, Schedule } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { definitionSchema, valid } from './input.ts'
import { dropQueued, holdKey } from './runs.ts'
import { nextTick, settled } from './schedule.ts'
import { findAutomation, findLiving } from './tables.ts'

export async function create(deps: Dependencies, given: Definition): Promise<Automation> {
  const { store, now } = deps
  const definition = await valid(definitionSchema, given)
  const { name, prompt, options } = definition
  const workspace = trustedFolder(deps, definition.workspace)
  const schedule = settled(definition.schedule, now())
  const id = randomUUID()
  return store.transaction(() => {
    requireFreeName(deps, { id, name })
    store
      .sql(`INSERT INTO automations (id, name, workspace, prompt, schedule, options, status, enabled_at, created_at, updated_at)
        VALUES (?, ?, ?, ?, ?, ?, 'enabled', :now, :now, :now)`)
      .run(id, name, workspace, prompt, JSON.stringify(schedule), JSON.stringify(options), { now: now() })
    plan(deps, { id, schedule })
    return findAutomation(store, id)
  })
}

export async function update(deps: Dependencies, id: string, changes: Changes): Promise<Automation> {
  const { store, now } = deps
  const before = definitionOf(findLiving(store, id))
  const wanted = withChanges(before, { ...changes, options: withChanges(before.options, changes.options ?? {}) })
  const definition = await valid(definitionSchema, wanted)
  const { name, prompt, options } = definition
  const workspace = changes.workspace ? trustedFolder(deps, definition.workspace) : before.workspace
  const schedule = settled(definition.schedule, now())
  const updated = store.transaction(() => {
    const current = findLiving(store, id)
    if (!isDeepStrictEqual(definitionOf(current), before)) return undefined
    requireFreeName(deps, { id: current.id, name })
    store
      .sql(
        'UPDATE automations SET name = ?, workspace = ?, prompt = ?, schedule = ?, options = ?, updated_at = ? WHERE id = ?',
      )
      .run(name, workspace, prompt, JSON.stringify(schedule), JSON.stringify(options), now(), current.id)
    if (current.status === 'enabled' && !isDeepStrictEqual(schedule, before.schedule)) {
      plan(deps, { id: current.id, schedule })
    }
    return findAutomation(store, current.id)
  })
  // Someone else changed it meanwhile, and their change must not be lost.
  return updated ?? update(deps, id, changes)
}

export function enable(deps: Dependencies, id: string): Automation {
  const { store, now } = deps
  return store.transaction(() => {
    const automation = findLiving(store, id)
    if (automation.status === 'enabled') return automation
    store
      .sql("UPDATE automations SET status = 'enabled', enabled_at = ?, updated_at = ? WHERE id = ?")
      .run(now(), now(), automation.id)
    plan(deps, automation)
    return findAutomation(store, automation.id)
  })
}

export function disable(deps: Dependencies, id: string): Automation {
  return deps.store.transaction(() => switchOff(deps, findLiving(deps.store, id).id, 'disabled'))
}

export function retire(deps: Dependencies, id: string): Automation {
  const { store, history } = deps
  return store.transaction(() => {
    const automation = switchOff(deps, findLiving(store, id).id, 'retired')
    const sessions = store.sql<string>(
      'SELECT session_id FROM automation_runs WHERE automation_id = ? AND session_id NOT NULL',
    )
    for (const session of sessions.pluck().all(automation.id)) {
      history?.release({ id: session, key: holdKey(automation.id) })
    }
    return automation
  })
}

/** A restored home may be a copy of one that is still at work, or one whose runs have been done since. */
export function pauseRestored(deps: Dependencies): void {
  const { store, backup, now } = deps
  const restoredAt = backup?.restoredAt()
  if (restoredAt === undefined) return
  store.transaction(() => {
    const stale = store
      .sql<string>('SELECT id FROM automations WHERE next_at NOT NULL AND enabled_at < ?')
      .pluck()
      .all(restoredAt)
    for (const id of stale) switchOff(deps, id, 'disabled')
    store
      .sql(`UPDATE automation_runs SET status = 'skipped', detail = 'It came from a backup.', ended_at = ?
        WHERE status = 'queued' AND created_at < ?`)
      .run(now(), restoredAt)
  })
}

/** Works out when it is next due. `previous` is the tick that has just been fired. */
export function plan(
  { store, now }: Dependencies,
  { id, schedule }: { id: string; schedule: Schedule },
  previous?: number,
): void {
  const time = now()
  const next = nextTick(schedule, { now: time, previous })
  store.sql('UPDATE automations SET next_at = ?, planned_at = ? WHERE id = ?').run(next, next && time, id)
}

function switchOff(deps: Dependencies, id: string, status: 'disabled' | 'retired'): Automation {
  const { store, now } = deps
  store
    .sql('UPDATE automations SET status = ?, next_at = NULL, planned_at = NULL, updated_at = ? WHERE id = ?')
    .run(status, now(), id)
  dropQueued(deps, id, `The automation was ${status === 'retired' ? 'deleted' : status}.`)
  return findAutomation(store, id)
}

function definitionOf({ name, workspace, prompt, schedule, options }: Automation): Required<Definition> {
  return { name, workspace, prompt, schedule, options }
}

function requireFreeName({ store }: Dependencies, { id, name }: { id: string; name: string }): void {
  if (!store.sql("SELECT 1 FROM automations WHERE name = ? AND status != 'retired' AND id != ?").get(name, id)) return
  const hint = 'Choose another name, or change that one with "dscode automation update".'
  throw new DscodeError('AUTOMATION_EXISTS', {
    message: `There is already an automation named "${name}".`,
    hint,
    field: 'name',
  })
}

function trustedFolder({ trust }: Dependencies, path: string): string {
  const workspace = realFolder(path, 'Give the automation a workspace that exists.')
  if (trust.isTrusted(workspace)) return workspace
  throw new DscodeError('UNTRUSTED', {
    message: `${workspace} is not trusted.`,
    hint: 'Run "dscode trust add" there first.',
    field: 'workspace',
  })
}
