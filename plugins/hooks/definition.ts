import * as z from 'zod'
import { messageOf } from '../../lib/errors.ts'
import { isHookEvent, isOfOtherType } from '../../lib/hook-table.ts'
import { isRecord } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { timedMatch } from '../../lib/timed-match.ts'
import type { HookEvent } from './api.ts'
import { type Condition, parseCondition } from './condition.ts'

const DEFAULT_SECONDS = 600
/** SessionEnd's is short because the Host is stopping, and is also its longest. */
const SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 }

const group = z.object({ matcher: z.string().nullish(), hooks: z.array(z.unknown()) })
const handler = z.object({
  type: z.literal('command', 'dscode runs only hooks of the type "command"').default('command'),
  command: z.string().trim().min(1),
  args: z.array(z.string()).optional(),
  // A guard should not be lost over a pair of quotes.
  timeout: z.coerce.number().positive().nullish(),
  async: z.boolean().optional(),
  asyncRewake: z.unknown().optional(),
  exitCodes: z.unknown().optional(),
  onFailure: z.string().optional(),
  if: z.string().optional(),
})

export interface Origin {
  source: string
  /** It is a project's, and the user has not exempted that project from the sandbox. */
  confined: boolean
  /** It was pinned, but its file or scripts have changed, so it must not run. The calls that it would judge ask. */
  isOff?(): boolean
  /** It was written for another agent, so an event or a type that dscode lacks is unused, and no mistake. */
  isForeign?: boolean
  /** `pinned`: Claude Code's exit codes wait for the file to be accepted again. By default, the strict rule holds. */
  exitCodes?: 'claude' | 'pinned'
  /** The added plugin that brings it. */
  plugin?: { id: string; root: string; data: string }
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
    return hooks.flatMap((raw, index) => {
      if (origin.isForeign && isOfOtherType(raw)) return []
      return attempt(`${where}.hooks[${index}]`, () => [{ ...shared, ...readHandler(raw, event, origin) }])
    })
  }

  return attempt('hooks', () => {
    if (!isRecord(table)) throw new Error('it must map each event to a list')
    return Object.entries(table).flatMap(([event, groups]) =>
      attempt(event, () => {
        if (!isHookEvent(event) && origin.isForeign) return []
        if (!isHookEvent(event)) throw new Error('dscode has no such event')
        if (!Array.isArray(groups)) throw new Error('it must be a list of { matcher, hooks }')
        return groups.flatMap((raw, index) => {
          const where = `${event}[${index}]`
          return attempt(where, () => readGroup(event, raw, where))
        })
      }),
    )
  })
}

type Handler = Pick<Hook, 'command' | 'args' | 'isAsync' | 'condition' | 'seconds' | 'failureBlocks' | 'exitCodes'>

function readHandler(raw: unknown, event: HookEvent, origin: Origin): Handler {
  const { command, args, timeout, onFailure, if: rule, ...given } = handler.parse(raw)
  const exitCodes = given.exitCodes === 'claude' ? 'claude' : origin.exitCodes
  const usual = SECONDS[event] ?? DEFAULT_SECONDS
  return {
    command,
    args,
    isAsync: given.async === true || (exitCodes === 'claude' && given.asyncRewake === true),
    condition: rule ? parseCondition(rule) : undefined,
    seconds: Math.min(timeout ?? usual, event === 'SessionEnd' ? usual : MAX_TIMER_SECONDS),
    failureBlocks: event === 'PreToolUse' || onFailure === 'block',
    exitCodes: onFailure === 'block' ? undefined : exitCodes,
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
