import { join } from 'node:path'
import { asList, isRecord, recordAt } from '../../lib/records.ts'
import type { HookEvent } from '../hooks/api.ts'
import type { Destination } from './dependencies.ts'
import { readJson, saveJson, type Table } from './files.ts'
import type { Findings, Item } from './item.ts'
import { withoutKeys } from './keys.ts'

const EVENTS: Record<HookEvent, true> = {
  PreToolUse: true,
  PermissionRequest: true,
  PostToolUse: true,
  PostToolUseFailure: true,
  UserPromptSubmit: true,
  Stop: true,
  SubagentStop: true,
  SessionStart: true,
  SubagentStart: true,
  SessionEnd: true,
  PreCompact: true,
  PostCompact: true,
  Notification: true,
}
const FIELDS_OF_RUNNING = ['timeout', 'async', 'onFailure']
const FIELDS = ['type', 'command', 'args', 'if', ...FIELDS_OF_RUNNING]

interface Hook {
  event: string
  matcher: unknown
  handler: Table
}

export function findHooks(
  context: Destination,
  findings: Findings,
  { source, table }: { source: string; table: Table },
): void {
  for (const [event, groups] of Object.entries(table)) {
    if (!Object.hasOwn(EVENTS, event) || !Array.isArray(groups)) {
      findings.skip(source, `hooks.${event}: it is not a list of hooks for an event that dscode has`)
      continue
    }
    for (const { matcher, handler: given } of hooksOf(event, groups)) {
      if ((given.type ?? 'command') !== 'command' || typeof given.command !== 'string') {
        findings.skip(source, `a ${event} hook: dscode runs only those of the type "command"`)
        continue
      }
      findings.skipOthers(source, { record: given, used: FIELDS, under: `a ${event} hook` })
      const fields = Object.entries(given).filter(([key]) => FIELDS.includes(key))
      // In dscode's own file, any failure of a guard would otherwise deny.
      const handler = { ...Object.fromEntries(fields), exitCodes: 'claude' }
      findings.add(itemOf(context, source, { event, matcher, handler }))
    }
  }
}

function hooksOf(event: string, groups: unknown): Hook[] {
  return asList(groups).flatMap(group => {
    const { matcher, hooks } = recordAt(group)
    return (Array.isArray(hooks) ? hooks : [hooks]).map(handler => ({ event, matcher, handler: recordAt(handler) }))
  })
}

function itemOf({ host }: Destination, source: string, hook: Hook): Item {
  const { event, matcher, handler } = hook
  const target = { home: host.home, file: join(host.home, 'hooks.json') }
  return {
    id: `hook:${event}`,
    source,
    ...withoutKeys({ matcher, ...handler }, 'hook'),
    needsKeys: true,
    notes: ['It runs with your own rights.'],
    async state() {
      const saved = readJson(target.file)
      const present = hooksOf(event, recordAt(saved, ...hooksPath(saved))[event])
      const alike = present.filter(other => identityOf(other) === identityOf(hook))
      if (alike.length === 0) return 'new'
      return alike.some(other => FIELDS_OF_RUNNING.every(key => other.handler[key] === handler[key]))
        ? 'present'
        : 'conflict'
    },
    copy: () => saveJson(target, [...hooksPath(readJson(target.file)), event, -1], { matcher, hooks: [handler] }),
  }
}

/** A hooks.json may leave out the outer key. */
export function hooksPath(file: Table): string[] {
  return !isRecord(file.hooks) && Object.values(file).some(Array.isArray) ? [] : ['hooks']
}

function identityOf({ matcher, handler }: Hook): string {
  return JSON.stringify([matcher || '*', handler.command, handler.args, handler.if])
}
