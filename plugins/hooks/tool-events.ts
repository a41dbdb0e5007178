import { isDeepStrictEqual } from 'node:util'
import { textOf } from '../../lib/content.ts'
import { isRecord } from '../../lib/records.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult, Objection } from '../tools/api.ts'
import type { HookEvent } from './api.ts'
import type { Parts } from './parts.ts'
import type { Reply } from './reply.ts'
import { merge, type Runner } from './runner.ts'
import { changedArguments, type HookedCall, subjectsOf } from './subjects.ts'

const MAX_REWRITES = 50

type Subject = HookedCall & { id?: string; signal: AbortSignal }

/** PreToolUse, PermissionRequest, PostToolUse and PostToolUseFailure. */
export function tapToolEvents({ tools, approvals, agent }: Parts, runner: Runner): void {
  /** The arguments that hooks have asked for. The next call that has them is not rewritten again. */
  const rewrites = new WeakMap<Session, object[]>()
  const sentBack = new WeakMap<Call, string>()

  async function fire(event: HookEvent, call: Subject, more: (input: object) => object = () => ({})): Promise<Reply> {
    const { session, signal, id: callId } = call
    const replies: Reply[] = []
    for (const { names, aliases, input } of subjectsOf(call)) {
      const fields = { tool_input: input, tool_use_id: callId, ...more(input) }
      const reply = await runner.fire({ event, session, signal, callId, names, aliases, input: fields })
      replies.push({ ...reply, updatedInput: reply.updatedInput && changedArguments(call, input, reply.updatedInput) })
    }
    const reply = merge(replies)
    if (reply.stop)
      agent.turn(session)?.end({ reason: 'blocked', message: `A ${event} hook stopped the turn: ${reply.stop}` })
    return reply
  }

  /** What runs must be what was logged and judged, so the model makes the changed call itself. */
  function rewriteRequest(call: Call, changes: Record<string, unknown> = {}): string | undefined {
    const earlier = rewrites.get(call.session) ?? []
    const args = isRecord(call.arguments) ? call.arguments : {}
    const isApplied = (wanted: object): boolean =>
      Object.entries(wanted).every(([key, value]) => isDeepStrictEqual(args[key], value))
    const isAnswer = (wanted: object): boolean => Object.keys(changes).every(key => key in wanted) && isApplied(wanted)
    const answered = earlier.findIndex(isAnswer)
    if (answered !== -1) earlier.splice(answered, 1)
    if (answered !== -1 || isApplied(changes)) return undefined
    rewrites.set(call.session, [...earlier.slice(-MAX_REWRITES), changes])
    return `A hook wants other arguments. Call ${call.name} again, with these changed: ${JSON.stringify(changes)}`
  }

  async function before(call: Call): Promise<Objection | undefined> {
    const { block, stop, ask, context, updatedInput } = await fire('PreToolUse', call)
    runner.tell({ session: call.session, event: 'PreToolUse' }, context)
    if (block ?? stop) return { decision: 'deny', reason: `A hook refused it: ${block ?? stop}` }
    const rewrite = rewriteRequest(call, updatedInput)
    if (rewrite) sentBack.set(call, rewrite)
    return ask && !rewrite ? { decision: 'ask', reason: `A hook asks: ${ask}` } : undefined
  }

  async function after(result: CallResult, call: Call): Promise<CallResult> {
    if (call.signal.aborted) return result
    const event = result.ok ? 'PostToolUse' : 'PostToolUseFailure'
    const { block, context } = await fire(event, call, input => outcomeFields(result, input))
    const feedback = [block, context].filter(Boolean).join('\n')
    // The result of a nested call goes to a script, and the model might never see it.
    if (call.parent) runner.tell({ session: call.session, event }, feedback)
    if (call.parent || !feedback) return result
    const [first, ...rest] = result.content
    const note = `[A ${event} hook says: ${feedback}]`
    const content =
      first?.type === 'text' ? [{ ...first, text: `${first.text.trimEnd()}\n${note}` }, ...rest] : undefined
    return { ...result, content: content ?? [{ type: 'text', text: note }, ...result.content] }
  }

  if (runner.has('PreToolUse')) {
    tools.hooks.guard.tapPromise('hooks', before)
    // A failure and not a denial, since a few denials in a row end the turn.
    tools.hooks.before.tap({ name: 'hooks', stage: -1 }, call => {
      if (sentBack.has(call)) throw new Error(sentBack.get(call))
    })
  }
  if (runner.has('PostToolUse', 'PostToolUseFailure')) tools.hooks.result.tapPromise('hooks', after)
  if (!runner.has('PermissionRequest')) return

  /** A question carries the very action that its call was described by. */
  const calls = new WeakMap<Call['action'], Call>()
  tools.hooks.guard.tap('hooks', call => void calls.set(call.action, call))
  approvals.hooks.asking.tapPromise('hooks', async ({ session, question: { tool, action }, signal }) => {
    const { command, url } = action
    const call = calls.get(action) ?? { name: tool, arguments: { command, url }, action, session, signal }
    const { block, stop } = await fire('PermissionRequest', call)
    return (block ?? stop) && `A hook said no: ${block ?? stop}`
  })
}

function outcomeFields({ ok, content, details }: CallResult, input: { file_path?: unknown }): object {
  const output = textOf(content)
  const response = { success: ok, output, stdout: output, stderr: '', exitCode: details?.exitCode }
  return { tool_response: { ...response, filePath: input.file_path }, ...(!ok && { error: output }) }
}
