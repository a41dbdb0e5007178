import { messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { rootOf } from '../../lib/root-session.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Preset } from '../permissions/api.ts'
import type {} from '../presets/api.ts'
import type { Actor, EventData, Session } from '../sessions/api.ts'
import type { HookEvent } from './api.ts'
import { runCommand } from './command.ts'
import { holds } from './condition.ts'
import { type Hook, matchedName } from './definition.ts'
import type { Dependencies } from './dependencies.ts'
import { NoAnswer, type Reply, readReply } from './reply.ts'
import { Transcripts } from './transcript.ts'

const MAX_TEXT = 10_000
const CANNOT_BLOCK: HookEvent[] = [
  'SessionStart',
  'SubagentStart',
  'SessionEnd',
  'PreCompact',
  'PostCompact',
  'Notification',
]
const EXEMPT = 'add the project to hooks.unsandboxedProjects in your config.yml'
const MODES: Record<Preset, string> = {
  'read-only': 'plan',
  ask: 'default',
  'workspace-write': 'acceptEdits',
  'auto-review': 'auto',
  'danger-full-access': 'bypassPermissions',
}

export interface Occasion {
  event: HookEvent
  session: Session
  signal?: AbortSignal
  /** What matchers are tried on. Without any, every hook of the event runs. */
  names?: string[]
  aliases?: string[]
  /** The event's own fields. A tool's hook also gets the name that it matched, as `tool_name`. */
  input: Record<string, unknown>
  callId?: string
}

function actorOf(event: HookEvent): Actor {
  return `hook:${event}`
}

/** Runs the hooks of an event side by side, and logs each. */
export class HookExecutor {
  readonly #deps: Dependencies
  readonly #hooks: Hook[]
  readonly #transcripts: Transcripts
  readonly #told = new WeakMap<Session, Set<Hook>>()
  readonly #toldOfFullAccess = new WeakSet<Session>()

  constructor(deps: Dependencies, hooks: Hook[]) {
    this.#deps = deps
    this.#hooks = hooks
    this.#transcripts = new Transcripts(deps)
  }

  has(...events: HookEvent[]): boolean {
    return this.#hooks.some(({ event }) => events.includes(event))
  }

  /** What the matching hooks want, taken together. */
  async fire(occasion: Occasion): Promise<Reply> {
    const { event, names, aliases } = occasion
    const started = new Set<string>()
    const replies: Promise<Reply>[] = []
    for (const hook of this.#hooks.filter(hook => hook.event === event)) {
      let name: string | undefined
      try {
        name = names ? matchedName(hook, names, aliases) : ''
      } catch (error) {
        replies.push(Promise.resolve(this.#failed(hook, occasion, this.#deps.secrets.mask(messageOf(error)))))
      }
      const identity = JSON.stringify([hook.command, hook.args, hook.isAsync, hook.plugin?.id])
      if (name === undefined || started.has(identity) || !isWanted(hook, occasion)) continue
      if (hook.isOff?.()) {
        replies.push(Promise.resolve(this.#inPlaceOf(hook, occasion)))
        continue
      }
      started.add(identity)
      const input = { ...this.#common(occasion), ...('tool_input' in occasion.input && { tool_name: name }) }
      const reply = this.#run(hook, { ...occasion, input: { ...input, ...occasion.input } })
      if (!hook.isAsync) replies.push(reply)
      else reply.then(({ context }) => this.tell(occasion, context)).catch(error => this.#deps.host.warn(`${error}`))
    }
    return merge(await Promise.all(replies))
  }

  /** Gives the model what a hook said. */
  tell({ session, event }: Pick<Occasion, 'session' | 'event'>, text: string | undefined): void {
    if (!text || session.closed) return
    this.#deps.agent.tell({ session, topic: 'hook', text: `A ${event} hook says:\n${text}`, actor: actorOf(event) })
  }

  notify({ session, event }: Pick<Occasion, 'session' | 'event'>, text: string): void {
    // Nobody watches a child's log.
    if (session.parent) this.notify({ session: session.parent, event }, text)
    else if (!session.closed) session.notify({ text, actor: actorOf(event) })
  }

  /** Changing a hook's files must not be a way to be rid of its refusals. */
  #inPlaceOf(hook: Hook, occasion: Occasion): Reply {
    const { event, command, source, isAsync, plugin } = hook
    const state = `The hook "${oneLine(this.#deps.secrets.mask(command), 80)}" is off, since ${source} or its scripts have changed.`
    const remedy = `Run "dscode ${plugin ? `plugin enable ${plugin.id}` : 'trust add'}" to review the change.`
    if (event === 'PreToolUse' && !isAsync) return { ask: `${state} It would have judged this call. ${remedy}` }
    this.#notifyOnce(hook, occasion, `${state} ${remedy}`)
    return {}
  }

  #notifyOnce(hook: Hook, occasion: Occasion, text: string): void {
    const root = rootOf(occasion.session)
    const told = this.#told.get(root) ?? new Set()
    if (!told.has(hook)) this.notify(occasion, text)
    this.#told.set(root, told.add(hook))
  }

  #common({ session, event }: Occasion): object {
    return {
      session_id: session.id,
      cwd: session.cwd,
      hook_event_name: event,
      permission_mode: MODES[this.#deps.permissions?.preset(session) ?? 'ask'],
      ...(session.parent && { agent_id: session.id, agent_type: agentType(session) }),
    }
  }

  async #run(hook: Hook, occasion: Occasion): Promise<Reply> {
    const { event, session, signal, callId } = occasion
    const { secrets } = this.#deps
    const actor = actorOf(event)
    const command = secrets.mask(hook.command)
    let started: number | undefined
    const finish = (outcome: EventData['hook.finished']['outcome'], reason?: string): void => {
      if (!session.closed) session.append({ type: 'hook.finished', actor, data: { started, outcome, reason } })
    }
    try {
      const sandboxed = hook.confined && (await this.#isSandboxed(occasion))
      const data = { command, source: hook.source, sandboxed, callId }
      started = session.append({ type: 'hook.started', actor, data }).seq
      const input = { ...occasion.input, transcript_path: this.#transcripts.update(session) }
      const output = await runCommand(this.#deps, { hook, input, sandboxed, session, signal })
      const reply = mapTexts(readReply(hook, output), text => bounded(secrets.mask(text)))
      if (reply.message) this.notify(occasion, reply.message)
      if (reply.block && CANNOT_BLOCK.includes(event)) throw new Error(`this event cannot be blocked (${reply.block})`)
      const objection = reply.stop ?? reply.block
      finish(objection ? 'blocked' : reply.ask ? 'asked' : 'passed', objection ?? reply.ask)
      return reply
    } catch (error) {
      const cause = signal?.aborted ? 'it was stopped' : secrets.mask(messageOf(error))
      const reason = `The ${event} hook "${oneLine(command, 80)}" failed: ${cause}.`
      finish('failed', reason)
      return error instanceof NoAnswer ? this.#unanswered(hook, occasion, reason) : this.#failed(hook, occasion, reason)
    }
  }

  #unanswered(hook: Hook, occasion: Occasion, reason: string): Reply {
    if (hook.exitCodes === 'claude') {
      this.#notifyOnce(hook, occasion, `${reason} Only exit 2 blocks, so work goes on. This is said once a session.`)
      return {}
    }
    if (hook.exitCodes === 'pinned' && hook.failureBlocks) {
      const why = `${hook.source} was accepted in dscode 0.1.0, so any failure of its hooks denies the call.`
      this.#notifyOnce(hook, occasion, `${why} Run "dscode trust add" to accept it again. Then only exit 2 blocks.`)
    }
    return this.#failed(hook, occasion, reason)
  }

  #failed(hook: Hook, occasion: Occasion, reason: string): Reply {
    if (hook.failureBlocks && !hook.isAsync && !CANNOT_BLOCK.includes(hook.event)) return { block: reason }
    if (!occasion.signal?.aborted) this.notify(occasion, reason)
    return {}
  }

  /** For a project's hook. Throws if there should be a sandbox and there is none. */
  async #isSandboxed(occasion: Occasion): Promise<boolean> {
    const { processes, permissions } = this.#deps
    const { session } = occasion
    if (await processes.isSandboxed(session)) return true
    if (permissions?.preset(session) !== 'danger-full-access') {
      throw new Error(`a project's hook runs only in the sandbox, and there is none. To run it anyway, ${EXEMPT}`)
    }
    if (!this.#toldOfFullAccess.has(session)) {
      this.#toldOfFullAccess.add(session)
      this.notify(occasion, "This session has full access, so the project's hooks run without a sandbox.")
    }
    return false
  }
}

/** An `if` speaks of a tool call, so on any other event it never holds. */
function isWanted({ condition }: Hook, { names = [], aliases = [], input }: Occasion): boolean {
  return !condition || (isRecord(input.tool_input) && holds(condition, [...names, ...aliases], input.tool_input))
}

export function agentType({ settings }: Session): string {
  return settings.agent ?? 'general-purpose'
}

const TEXTS = ['block', 'ask', 'stop', 'context', 'message'] as const

function mapTexts(reply: Reply, change: (text: string) => string): Reply {
  return { ...reply, ...Object.fromEntries(TEXTS.map(key => [key, reply[key] && change(reply[key])])) }
}

function bounded(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}\n[Cut at ${MAX_TEXT} characters.]` : text
}

export function merge(replies: Reply[]): Reply {
  const joined = TEXTS.map(key => [
    key,
    [...new Set(replies.flatMap(reply => reply[key] ?? []))].join('\n') || undefined,
  ])
  return { ...Object.fromEntries(joined), updatedInput: replies.findLast(reply => reply.updatedInput)?.updatedInput }
}
