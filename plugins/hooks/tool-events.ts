import { textOf, withNote } from '../../kit/content.ts'
import type { Call, CallResult, Objection, Replacement } from '../tools/api.ts'
import type { HookEvent } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { type HookExecutor, merge } from './executor.ts'
import type { Reply } from './reply.ts'
import { changedArguments, type HookedCall, subjectsOf } from './subjects.ts'

type FiredCall = HookedCall & { id?: string; signal: AbortSignal }
type Fire = (event: HookEvent, call: FiredCall, more?: (input: object) => object) => Promise<Reply>

/** PreToolUse, PermissionRequest, PostToolUse and PostToolUseFailure. */
export function tapToolEvents(deps: Dependencies, executor: HookExecutor): void {
  const { tools, agent } = deps
  async function fire(event: HookEvent, call: FiredCall, more: (input: object) => object = () => ({})): Promise<Reply> {
    const { session, signal, id: callId } = call
    const replies: Reply[] = []
    for (const { names, aliases, input } of subjectsOf(call)) {
      const fields = { tool_input: input, tool_use_id: callId, ...more(input) }
      const reply = await executor.fire({ event, session, signal, callId, names, aliases, input: fields })
      replies.push({ ...reply, updatedInput: reply.updatedInput && changedArguments(call, input, reply.updatedInput) })
    }
    const reply = merge(replies)
    if (reply.stop) {
      agent.turn(session)?.end({ reason: 'blocked', message: `A ${event} hook stopped the turn: ${reply.stop}` })
    }
    return reply
  }

  if (executor.has('PreToolUse')) tools.hooks.guard.tapPromise('hooks', guard(executor, fire))
  if (executor.has('PostToolUse', 'PostToolUseFailure'))
    tools.hooks.result.tapPromise('hooks', feedBack(executor, fire))
  if (executor.has('PermissionRequest')) tapQuestions(deps, fire)
}

function guard(executor: HookExecutor, fire: Fire): (call: Call) => Promise<Objection | Replacement | undefined> {
  /** What hooks said of a call whose arguments they changed. They see the new call too, but do not change it again. */
  const replaced = new Map<string, Reply>()

  return async call => {
    const { session, id, parent } = call
    const key = `${session.id} ${parent}`
    const first = replaced.get(key)
    replaced.delete(key)
    const reply = await fire('PreToolUse', call)
    const { block, stop, context, updatedInput = {} } = reply
    if (context !== first?.context) executor.tell({ session, event: 'PreToolUse' }, context)
    if (block ?? stop) return { decision: 'deny', reason: `A hook refused it: ${block ?? stop}` }
    if (!first && Object.keys(updatedInput).length > 0) {
      if (call.name === 'apply_patch' && !updatedInput.input) {
        return { decision: 'deny', reason: `A hook wants it changed: ${JSON.stringify(updatedInput)}` }
      }
      replaced.set(`${session.id} ${id}`, reply)
      return { decision: 'replace', arguments: { ...(call.arguments as object), ...updatedInput } }
    }
    const ask = reply.ask ?? first?.ask
    return ask ? { decision: 'ask', reason: `A hook asks: ${ask}` } : undefined
  }
}

function feedBack(executor: HookExecutor, fire: Fire): (result: CallResult, call: Call) => Promise<CallResult> {
  return async (result, call) => {
    if (call.signal.aborted) return result
    const event = result.ok ? 'PostToolUse' : 'PostToolUseFailure'
    const { block, context } = await fire(event, call, input => outcomeFields(result, input))
    const feedback = [block, context].filter(Boolean).join('\n')
    // The result of a nested call goes to a script, and the model might never see it.
    if (call.parent) executor.tell({ session: call.session, event }, feedback)
    if (call.parent || !feedback) return result
    return { ...result, content: withNote(result.content, `[A ${event} hook says: ${feedback}]`) }
  }
}

function tapQuestions({ tools, approvals }: Dependencies, fire: Fire): void {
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
