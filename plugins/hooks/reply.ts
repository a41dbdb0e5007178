import * as z from 'zod'
import { parseShallowJson } from '../../lib/nesting.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { HookEvent } from './api.ts'
import type { Output } from './command.ts'
import { type Hook, problemOf } from './definition.ts'

const PLAIN_TEXT_IS_CONTEXT: HookEvent[] = ['SessionStart', 'SubagentStart', 'UserPromptSubmit']
const NO_REASON = 'It gave no reason.'

const text = z.string().nullish()
const printed = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['block', 'deny', 'ask', 'approve', 'allow']).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      additionalContext: text,
      permissionDecision: z.enum(['allow', 'deny', 'ask']).nullish(),
      permissionDecisionReason: text,
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      decision: z
        .object({ behavior: z.enum(['allow', 'deny']), message: text, interrupt: z.boolean().nullish() })
        .nullish(),
    })
    .nullish(),
})

/** What a hook wants. `block`, `ask` and `stop` each hold their reason. Nothing here can allow. */
export interface Reply {
  block?: string
  ask?: string
  stop?: string
  /** For the model. */
  context?: string
  /** For the user. */
  message?: string
  updatedInput?: Record<string, unknown>
}

/** The hook ran to its end, and its exit code or its output is no answer. */
export class NoAnswer extends Error {}

/** Throws if the hook failed. */
export function readReply({ event, exitCodes }: Hook, { hasRun, code, stdout, stderr }: Output): Reply {
  if (code === 2) return { block: stderr || stdout || NO_REASON }
  // A line that a script logs ahead of its decision must not make that decision pass for plain text.
  const start = stdout.search(/^\{\s*["'}]/m)
  const isPlain = start === -1 || (PLAIN_TEXT_IS_CONTEXT.includes(event) && start !== 0)
  if (!isPlain && (code === 0 || (hasRun && exitCodes === 'claude'))) return readJson(stdout.slice(start))
  if (code === 0) return PLAIN_TEXT_IS_CONTEXT.includes(event) ? { context: stdout || undefined } : {}
  const failure = `it exited with code ${code}${stderr && ` (${oneLine(stderr, 500)})`}`
  throw hasRun ? new NoAnswer(failure) : new Error(failure)
}

function readJson(json: string): Reply {
  let all: z.infer<typeof printed>
  try {
    all = printed.parse(parseShallowJson(json, 'it'))
  } catch (error) {
    throw new NoAnswer(`its JSON is not valid (${problemOf(error)})`)
  }
  const own = all.hookSpecificOutput ?? {}
  const decisions = [own.permissionDecision, own.decision?.behavior, all.decision]
  const reason = own.permissionDecisionReason || own.decision?.message || all.reason || NO_REASON
  const stops = all.continue === false || own.decision?.interrupt
  return {
    block: decisions.includes('deny') || decisions.includes('block') ? reason : undefined,
    ask: decisions.includes('ask') ? reason : undefined,
    stop: stops ? all.stopReason || reason : undefined,
    context: own.additionalContext || undefined,
    message: all.systemMessage || undefined,
    updatedInput: own.updatedInput ?? undefined,
  }
}
