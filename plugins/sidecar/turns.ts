import { get, type IncomingMessage } from 'node:http'
import { json } from 'node:stream/consumers'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import type { Environment } from '../processes/api.ts'
import { codexEnvironment, runCodex } from './codex.ts'
import { PROVIDER, quote, writeCodexHome } from './codex-home.ts'
import type { Dependencies } from './dependencies.ts'
import { type CodexEvent, describeEvent, parseEvent } from './events.ts'
import { DEFAULTS, PROFILES } from './profiles.ts'
import type { Task } from './task.ts'
import type { Tasks } from './tasks.ts'
import { howToGoOn } from './wording.ts'

const READY_MS = 15_000
const EXIT_CODES = { idle: 0, failed: 1, running: 3, 'timed-out': 3, interrupted: 130 }

export const exitCodeFor = ({ state }: Task): number => EXIT_CODES[state]

export interface Turn {
  name: string
  resume: boolean
  prompt: string
  /** The route has been checked, and Codex is about to start. */
  onRoute(task: Task): void
}

/** Runs the turns of tasks, each in a Codex process of its own. */
export class Turns {
  readonly #deps: Dependencies
  readonly #tasks: Tasks
  readonly #stopping = new AbortController()
  /** A bridge that was started for this process. A shared one is looked for each time, since it may have gone. */
  #ownBridge: string | undefined

  constructor(deps: Dependencies, tasks: Tasks) {
    this.#deps = deps
    this.#tasks = tasks
    deps.host.hooks.stopping.tap('sidecar', () => this.#stopping.abort())
  }

  /** Throws if the turn cannot begin. Otherwise the task tells how it ended. */
  async run(turn: Turn): Promise<Task> {
    const [deps, tasks] = [this.#deps, this.#tasks]
    // Checked again as the task is claimed. This spares a refused turn the start of a bridge.
    tasks.continuedBy(turn)
    const env = await codexEnvironment(deps)
    const bridge = await this.#readyBridge()
    writeCodexHome(deps)
    const task = deps.store.transaction(() => {
      const claimed = this.#plan(turn, bridge)
      tasks.save(claimed)
      return claimed
    })
    turn.onRoute(task)
    tasks.addOutput(task.name, deps.secrets.mask(`> ${turn.prompt}`))
    await this.#work(task, turn.prompt, env)
    // A stopping Host leaves the record as it is, and with its owner gone that reads as interrupted.
    if (!this.#stopping.signal.aborted) tasks.save(task)
    return task
  }

  async #readyBridge(): Promise<string> {
    if (this.#ownBridge) return this.#ownBridge
    const { connection } = this.#deps.config
    const { url, shared } = await this.#deps.bridge.reach({ connection })
    const signal = AbortSignal.timeout(READY_MS)
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      get(`${url}/ready`, { signal, agent: false }, resolve).on('error', reject)
    }).then(json, messageOf)
    if (!isRecord(answer) || answer.connection !== connection) {
      const message = `The bridge at ${url} is not ready (${JSON.stringify(answer)}).`
      throw new DscodeError('BRIDGE_DOWN', { message, hint: 'Stop it, or restart it.' })
    }
    if (!shared) this.#ownBridge = url
    return url
  }

  #plan(turn: Turn, bridge: string): Task {
    const { host, trust, config } = this.#deps
    const before = this.#tasks.continuedBy(turn)
    const profile = config.order.profile ?? before?.profile ?? DEFAULTS.profile
    return {
      name: turn.name,
      project: host.workspace,
      state: 'running',
      profile,
      connection: config.connection,
      model: PROFILES[profile].model,
      effort: config.order.effort ?? before?.effort ?? DEFAULTS.effort,
      access: trust.isTrusted(host.workspace) ? 'workspace-write' : 'read-only',
      bridge,
      threadId: before?.threadId,
      updatedAt: Date.now(),
    }
  }

  async #work(task: Task, input: string, env: Environment): Promise<void> {
    const { timeoutSeconds } = this.#deps.config
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
    const signal = AbortSignal.any([timeout, this.#stopping.signal])
    let ending: CodexEvent | undefined
    const onLine = (line: string): void => {
      const event = this.#stopping.signal.aborted ? undefined : parseEvent(line)
      if (event) this.#record(task, event)
      if (event?.type === 'turn.completed' || event?.type === 'turn.failed') ending = event
    }
    const run = { args: argumentsFor(task), cwd: task.project, env, input, signal, onLine }
    const fault = await runCodex(this.#deps, run).catch(messageOf)
    if (ending?.type === 'turn.completed') task.state = 'idle'
    else if (timeout.aborted) {
      task.state = 'timed-out'
      task.error = `It was stopped after ${timeoutSeconds} s. ${howToGoOn(task)}, or raise --timeout.`
    } else {
      task.state = this.#stopping.signal.aborted ? 'interrupted' : 'failed'
      task.error = ending?.error?.message ?? fault ?? 'Codex ended before the turn did.'
    }
  }

  #record(task: Task, event: CodexEvent): void {
    const { mask } = this.#deps.secrets
    const text = describeEvent(event)
    if (text) this.#tasks.addOutput(task.name, mask(text))
    if (event.item?.type === 'agent_message' && text) task.answer = mask(text)
    if (event.type !== 'thread.started') return
    task.threadId = event.thread_id
    this.#tasks.save(task)
  }
}

/** The route is given on the command line, where no project's config can change it. */
function argumentsFor(task: Task): string[] {
  const settings = {
    model_provider: PROVIDER,
    [`model_providers.${PROVIDER}.base_url`]: task.bridge,
    model_reasoning_effort: task.effort,
    default_permissions: `dscode-${task.access}`,
  }
  return [
    ...['exec', '--json', '--skip-git-repo-check', '--profile', task.profile, '--model', task.model],
    ...Object.entries(settings).flatMap(([key, value]) => ['--config', `${key}=${quote(value)}`]),
    ...(task.threadId ? ['resume', task.threadId] : []),
    '-',
  ]
}
