import * as z from 'zod'
import { messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { timedMatch } from '../../lib/timed-match.ts'
import type { HookEvent } from './api.ts'
import { type Condition, parseCondition } from './condition.ts'

/** Each event, with its default timeout. SessionEnd's is short because the Host is stopping. */
const SECONDS: Record<HookEvent, number> = {
  PreToolUse: 600,
  PermissionRequest: 600,
  PostToolUse: 600,
  PostToolUseFailure: 600,
  UserPromptSubmit: 30,
  Stop: 600,
  SubagentStop: 600,
  SessionStart: 600,
  SubagentStart: 600,
  SessionEnd: 1.5,
  PreCompact: 600,
  PostCompact: 600,
}

const group = z.object({ matcher: z.string().nullish(), hooks: z.array(z.unknown()) })
const handler = z.object({
  type: z.literal('command', 'dscode runs only hooks of the type "command"').default('command'),
  command: z.string().trim().min(1),
  args: z.array(z.string()).optional(),
  // A guard should not be lost over a pair of quotes.
  timeout: z.coerce.number().positive().nullish(),
  async: z.boolean().optional(),
  onFailure: z.string().optional(),
  if: z.string().optional(),
})

export interface Origin {
  source: string
  /** It is a project's, and the user has not exempted that project from the sandbox. */
  confined: boolean
  /** It was pinned, but its file or scripts have changed, so it must not run. The calls that it would judge ask. */
  isOff?(): boolean
}

export interface Hook extends Origin {
  event: HookEvent
  matcher: string
  /** The matcher as a list of names in lower case, or as a pattern. Absent if it matches everything. */
  filter?: string[] | RegExp
  condition?: Condition
  command: string
  /** With these, `command` is a program and no shell reads it. */
  args?: string[]
  seconds: number
  isAsync: boolean
  failureBlocks: boolean
}

/** Reads the `hooks` object of Claude Code's settings. What is broken is reported and skipped. */
export function readHooks(table: unknown, origin: Origin, warn: (text: string) => void): Hook[] {
  function attempt(where: string, read: () => Hook[]): Hook[] {
    try {
      return read()
    } catch (error) {
      warn(`${origin.source}: ${where} is skipped: ${problemOf(error)}.`)
      return []
    }
  }

  function readGroup(event: HookEvent, raw: unknown, where: string): Hook[] {
    const { matcher, hooks } = group.parse(raw)
    const shared = { ...origin, event, matcher: matcher ?? '', filter: filterOf(matcher ?? '') }
    return hooks.flatMap((raw, index) =>
      attempt(`${where}.hooks[${index}]`, () => [{ ...shared, ...readHandler(event, raw) }]),
    )
  }

  return attempt('hooks', () => {
    if (!isRecord(table)) throw new Error('it must map each event to a list')
    return Object.entries(table).flatMap(([event, groups]) =>
      attempt(event, () => {
        if (!Object.hasOwn(SECONDS, event)) throw new Error('dscode has no such event')
        if (!Array.isArray(groups)) throw new Error('it must be a list of { matcher, hooks }')
        return groups.flatMap((raw, index) => {
          const where = `${event}[${index}]`
          return attempt(where, () => readGroup(event as HookEvent, raw, where))
        })
      }),
    )
  })
}

function readHandler(event: HookEvent, raw: unknown): Omit<Hook, keyof Origin | 'event' | 'matcher'> {
  const { command, args, timeout, async: isAsync = false, onFailure, if: rule } = handler.parse(raw)
  const longest = event === 'SessionEnd' ? SECONDS.SessionEnd : MAX_TIMER_SECONDS
  return {
    command,
    args,
    isAsync,
    condition: rule ? parseCondition(rule) : undefined,
    seconds: Math.min(timeout ?? SECONDS[event], longest),
    failureBlocks: event === 'PreToolUse' || onFailure === 'block',
  }
}

function filterOf(typed: string): Hook['filter'] {
  // Full-width letters and commas would make a pattern that matches nothing.
  const matcher = typed.normalize('NFKC').trim()
  if (matcher === '' || matcher === '*') return undefined
  if (/^\w+\(.*(?:\s|:\*).*\)$/.test(matcher)) {
    throw new Error(`a matcher only names tools, so put ${matcher} in the hook's "if"`)
  }
  if (!/^[\w\s|,-]+$/.test(matcher)) return new RegExp(matcher)
  return matcher.split(/[|,]/).map(name => name.trim().toLowerCase())
}

/**
 * The first name that a hook matches. An alias counts only in a list, so that `^(?!Bash$)` does not match `bash`.
 * Throws if the pattern is too slow.
 */
export function matchedName(
  { filter, matcher, source }: Hook,
  names: string[],
  aliases: string[] = [],
): string | undefined {
  if (!filter) return names[0]
  if (Array.isArray(filter)) return [...names, ...aliases].find(name => filter.includes(name.toLowerCase()))
  return timedMatch(
    () => names.find(name => filter.test(name)),
    () => `The hook matcher ${oneLine(matcher, 80)} in ${source}`,
  )
}

export function problemOf(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined
  return issue ? [issue.path.join('.'), issue.message].filter(Boolean).join(': ') : messageOf(error)
}
