// Claude Code's `hooks` object, for those who show it to the user and do not run it.
import { isRecord } from './records.ts'
import { oneLine } from './terminal-text.ts'

export const HOOK_EVENTS = [
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'UserPromptSubmit',
  'Stop',
  'SubagentStop',
  'SessionStart',
  'SubagentStart',
  'SessionEnd',
  'PreCompact',
  'PostCompact',
  'Notification',
] as const

const GUARDING_EVENTS = ['PreToolUse', 'PermissionRequest', 'UserPromptSubmit']
const GROUP_FIELDS = ['matcher', 'hooks', 'description']
const HANDLER_FIELDS = ['type', 'command', 'args', 'timeout', 'async', 'onFailure', 'if', 'exitCodes', 'description']

type Fields = Record<string, unknown>

export function isHookEvent(name: string): name is (typeof HOOK_EVENTS)[number] {
  return HOOK_EVENTS.some(event => event === name)
}

export function isOfOtherType(handler: unknown): boolean {
  return isRecord(handler) && typeof handler.type === 'string' && handler.type !== 'command'
}

/** A file that holds nothing but hooks may leave out the outer key. */
export function hookTableOf(settings: Fields, file: string): unknown {
  const isBare = file.endsWith('hooks.json') && !('hooks' in settings) && Object.values(settings).some(Array.isArray)
  return isBare ? settings : (settings.hooks ?? {})
}

/** The events, types of handler and fields that dscode has no use for. */
export function unusedOfHooks(table: unknown): string[] {
  const strangers = (fields: Fields, known: string[]): string[] =>
    Object.keys(fields).flatMap(key => (known.includes(key) ? [] : `the hook field ${key}`))
  const parts = handlersIn(table).flatMap(({ event, group, handler }) => {
    if (!isHookEvent(event)) return `${event} hooks`
    if (isOfOtherType(handler)) return `${event} hooks of the type ${handler.type}`
    return [...strangers(group, GROUP_FIELDS), ...strangers(handler, HANDLER_FIELDS)]
  })
  return [...new Set(parts.map(part => oneLine(part, 80)))]
}

/** Whether one of those parts is a hook that could have refused something. */
export function isGuard(part: string): boolean {
  return GUARDING_EVENTS.some(event => part.startsWith(`${event} hooks`))
}

/** Each command that would run, whole, after its event and matcher. */
export function hookCommands(table: unknown): string[] {
  return handlersIn(table)
    .filter(({ event, handler }) => isHookEvent(event) && !isOfOtherType(handler))
    .map(({ event, group: { matcher }, handler: { command, args = [] } }) => {
      return `${event}${matcher ? ` ${matcher}` : ''}: ${[command, args].flat().join(' ')}`
    })
}

function handlersIn(table: unknown): { event: string; group: Fields; handler: Fields }[] {
  const records = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isRecord) : [])
  return Object.entries(isRecord(table) ? table : {}).flatMap(([event, groups]) =>
    records(groups).flatMap(group => records(group.hooks).map(handler => ({ event, group, handler }))),
  )
}
