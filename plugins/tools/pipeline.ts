import { randomUUID } from 'node:crypto'
import { collapsing } from '../../kit/collapsing.ts'
import { withNote } from '../../kit/content.ts'
import { messageOf } from '../../lib/errors.ts'
import { masked } from '../../lib/masked.ts'
import { isRecord } from '../../lib/records.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Alias, Call, CallRequest, CallResult, Replacement, ToolContext, ToolResult, Tools } from './api.ts'
import type { ReadArguments } from './arguments.ts'
import type { Gate } from './gate.ts'
import type { BoundedOutput } from './output.ts'
import { parseArguments, type RegisteredTool, type RunnableTool } from './registered.ts'

/** How long a stopped tool has to wind up before it is left behind. */
const GRACE_MS = 1000
const CUT =
  'Your output was cut off before the arguments of this call were complete, so it did not run. Send it again, in smaller pieces if it was long.'
const NOT_RUN: Outcome = {
  ...failure('Interrupted: the turn was stopped, and this call did not run.'),
  interrupted: true,
}

type Outcome = Omit<CallResult, 'id' | 'name' | 'parent'>
type Request = CallRequest & { id: string }
type Prepared = { request: Request; logged: Record<string, unknown> } & (
  | { call: Call; registered: RunnableTool; notes: string[] }
  | { call?: undefined; outcome: Outcome }
)

export interface PipelineDependencies {
  gate: Gate
  secrets: Secrets
  hooks: Tools['hooks']
  /** Throws, naming the alternatives, unless the session is offered that tool. */
  find(session: Session, name: string): RegisteredTool
  findBehindAlias(session: Session, name: string): RunnableTool
  openOutput(session: Session): BoundedOutput
}

/** convert and validate → describe → log the call → policy, guards and approval → run → bound the output → log the result. */
export class Pipeline {
  readonly #deps: PipelineDependencies
  /** The calls whose replacement is under way, by session and id. */
  readonly #replaced = new Set<string>()
  /** What the model is to hear about the arguments of each open call, and of the calls that it makes. */
  readonly #notes = new Map<string, Set<string>>()

  constructor(deps: PipelineDependencies) {
    this.#deps = deps
  }

  async call(request: CallRequest): Promise<CallResult> {
    return this.#execute(await this.#prepare(request))
  }

  async callAll(requests: CallRequest[]): Promise<CallResult[]> {
    const results: Promise<CallResult>[] = []
    for (const request of requests) {
      // Each call is described only once the changes before it have been made.
      const prepared = await this.#prepare(request)
      const isRead = prepared.call?.action.effect === 'read'
      if (!isRead) await Promise.all(results)
      const result = this.#execute(prepared)
      results.push(result)
      if (isRead)
        result.catch(() => {}) // Promise.all reports it.
      else await result
    }
    return Promise.all(results)
  }

  /** With `calledAs`, the request takes the place of a call through that alias. */
  async #prepare(asked: CallRequest, calledAs?: string): Promise<Prepared> {
    const request = { ...asked, id: asked.id ?? `call_${randomUUID().slice(0, 13)}` }
    const { id, name, session, actor, signal, parent } = request
    const given = parseArguments(request.arguments ?? {})
    try {
      if (request.cut) throw new Error(CUT)
      const named = calledAs ? this.#deps.findBehindAlias(session, name) : this.#deps.find(session, name)
      if (given instanceof Error) throw given
      const read = await named.readArguments(given)
      const { registered, value: args, notes } = await this.#resolve(named, read, session)
      const action = await unlessAborted(signal, registered.describe(args, { cwd: session.cwd, session, signal }))
      const names = { name: registered.schema.name, calledAs: registered === named ? calledAs : name }
      const call = { id, ...names, arguments: args, action, session, actor, signal, parent }
      return { request, logged: read.converted, registered, call, notes }
    } catch (error) {
      const outcome = signal.aborted ? NOT_RUN : failure(this.#bounded(session, messageOf(error)))
      return { request, logged: given instanceof Error ? {} : given, outcome }
    }
  }

  /** From an alias to the tool and the arguments that it stands for. */
  async #resolve(
    named: RegisteredTool,
    read: ReadArguments,
    session: Session,
  ): Promise<ReadArguments & { registered: RunnableTool }> {
    if (named.canRun()) return { ...read, registered: named }
    const meant = (named.tool as Alias<unknown>).standsFor(read.value)
    const registered = this.#deps.findBehindAlias(session, meant.name)
    const { notes, ...rest } = await registered.readArguments(meant.arguments)
    return { ...rest, registered, notes: [...read.notes, ...notes] }
  }

  async #execute(prepared: Prepared): Promise<CallResult> {
    const { id, name, session, actor, parent } = prepared.request
    const action = prepared.call && { ...prepared.call.action, preview: undefined, env: undefined }
    session.append({ type: 'tool.call', actor, data: { id, name, arguments: prepared.logged, action, parent } })
    const outcome = prepared.call ? await this.#withNotes(prepared) : prepared.outcome
    return session.append({ type: 'tool.result', actor: 'plugin:tools', data: { ...outcome, id, name, parent } }).data
  }

  /** The result of a nested call may go to a script that parses it, so its notes go out with the outermost call. */
  async #withNotes({ call, registered, notes }: Extract<Prepared, { call: Call }>): Promise<Outcome> {
    const { id, parent, session } = call
    const outer = this.#notes.get(`${session.id} ${parent}`)
    const gathered = outer ?? new Set<string>()
    this.#notes.set(`${session.id} ${id}`, gathered)
    const outcome = await this.#judgeAndRun(call, registered).finally(() => this.#notes.delete(`${session.id} ${id}`))
    if (outcome.denied === undefined) for (const note of notes) gathered.add(`[${note}]`)
    if (outer || gathered.size === 0) return outcome
    return { ...outcome, content: withNote(outcome.content, this.#bounded(session, [...gathered].join('\n'))) }
  }

  async #judgeAndRun(call: Call, registered: RunnableTool): Promise<Outcome> {
    const { signal } = call
    if (signal.aborted) return NOT_RUN
    const denied = await unlessAborted(signal, this.#deps.gate.refusal(call)).catch(messageOf)
    if (signal.aborted) return NOT_RUN
    if (typeof denied === 'object') return this.#runInstead(call, denied)
    if (denied !== undefined) return { ...failure(this.#bounded(call.session, `Denied: ${denied}`)), denied }
    try {
      await unlessAborted(signal, this.#deps.hooks.before.promise(call))
      signal.throwIfAborted()
    } catch (error) {
      if (signal.aborted) return NOT_RUN
      return failure(this.#bounded(call.session, `The call did not run: ${messageOf(error)}`))
    }
    const result = { ...(await this.#run(call, registered)), id: call.id, name: call.name }
    try {
      return await unlessAborted(signal, this.#deps.hooks.result.promise(result, call), GRACE_MS)
    } catch (error) {
      // The tap may have been there to redact, so the output is withheld.
      return failure(this.#bounded(call.session, `The call ran, but its result was lost: ${messageOf(error)}`))
    }
  }

  async #runInstead(call: Call, wanted: Replacement): Promise<Outcome> {
    const { id, name, calledAs, session, actor, signal, parent } = call
    if (this.#replaced.has(`${session.id} ${parent}`)) {
      return failure('The call did not run: a guard keeps changing its arguments.')
    }
    this.#replaced.add(`${session.id} ${id}`)
    const request = { name, arguments: wanted.arguments, session, actor, signal, parent: id }
    const running = this.#prepare(request, calledAs).then(prepared => this.#execute(prepared))
    const result = await running.finally(() => this.#replaced.delete(`${session.id} ${id}`))
    return { ok: result.ok, content: result.content, denied: result.denied, interrupted: result.interrupted }
  }

  async #run(call: Call, { tool }: RunnableTool): Promise<Outcome> {
    const { id, session, signal } = call
    const { secrets } = this.#deps
    const output = this.#deps.openOutput(session)
    const masker = secrets.masker()
    const kept = tool.writesForTerminal ? collapsing(secrets.masker()) : undefined
    let finished = false
    const write = (raw: string): void => {
      if (finished) return
      const text = masker.push(raw)
      output.write(kept ? kept.push(text) : text)
      if (text) session.publish({ type: 'tool.output', data: { id, text } })
    }
    const work = async (): Promise<ToolResult> => toResult(await tool.run(call.arguments, this.#context(call, write)))
    const result = await unlessAborted(signal, work(), GRACE_MS).catch(
      (error): ToolResult => ({ ok: false, output: signal.aborted ? '' : messageOf(error) }),
    )
    finished = true
    output.write(kept ? kept.push(masker.flush()) + kept.flush() : masker.flush())
    const ok = result.ok ?? true
    const interrupted = (signal.aborted && !ok) || undefined
    for (const text of [result.output, interrupted && 'Interrupted: the turn was stopped while this call ran.']) {
      if (text) output.write(`${output.endsMidLine ? '\n' : ''}${secrets.mask(text)}`)
    }
    const content = [{ type: 'text' as const, text: output.finish() || '(no output)' }, ...(result.images ?? [])]
    const details = result.details && masked(result.details, secrets)
    const view = result.view && masked(await (await import('../../lib/view-schema.ts')).showable(result.view), secrets)
    return { ok, content, details, view, interrupted }
  }

  #context(call: Call, write: ToolContext['write']): ToolContext {
    const { id, session, signal, action, actor } = call
    return {
      cwd: session.cwd,
      session,
      signal,
      callId: id,
      action,
      write,
      mayRead: path => this.#deps.gate.mayRead(call, path),
      call: ({ name, arguments: args, signal: own }) => {
        const either = own ? AbortSignal.any([signal, own]) : signal
        return this.call({ name, arguments: args, session, actor, signal: either, parent: id })
      },
    }
  }

  #bounded(session: Session, text: string): string {
    const output = this.#deps.openOutput(session)
    output.write(this.#deps.secrets.mask(text))
    return output.finish()
  }
}

function failure(text: string): Outcome {
  return { ok: false, content: [{ type: 'text', text }] }
}

/** Plugins in plain JavaScript may return anything. */
function toResult(returned: unknown): ToolResult {
  if (isRecord(returned) && typeof returned.output === 'string') return returned as unknown as ToolResult
  return { output: typeof returned === 'string' ? returned : (JSON.stringify(returned) ?? '') }
}
