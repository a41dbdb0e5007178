import type { CallToolResult } from '@modelcontextprotocol/server'
import { usageError } from '../../lib/errors.ts'
import type { OpenOptions } from '../agent/api.ts'
import type { ExecRecord } from '../exec/api.ts'
import type { Running, RunTask } from './dependencies.ts'
import { toolResult } from './result.ts'
import { CALLER, resumed } from './resuming.ts'

export interface Options {
  runTask: RunTask
  approveAll?: boolean
  /** For each task. */
  seconds?: number
}

interface Call {
  task: string
  sessionId?: string
  signal: AbortSignal
  onProgress(message: string): void
}

/** The calls that are under way, each in a session of its own. */
export class Tasks {
  readonly #running: Running
  readonly #options: Options
  readonly #flags: OpenOptions
  readonly #calls = new Map<Call, { sessionId?: string; ended: Promise<unknown> }>()

  constructor(running: Running, options: Options) {
    this.#running = running
    this.#options = options
    // Like approvals, plan mode is not stored, so that the user can carry the plan out.
    const { plan, ...settings } = running.session.settings ?? {}
    const overrides = { ...running.session.overrides, ...(plan && { plan }), approveAll: options.approveAll }
    this.#flags = { ...running.session, settings, overrides }
  }

  async run(call: Call): Promise<CallToolResult> {
    const { sessionId } = call
    // A caller that cancels and then resumes at once should not be told that the session is busy.
    for (const [earlier, state] of this.#calls) if (earlier.signal.aborted) await state.ended
    const session = sessionId ? this.#resume(sessionId) : this.#flags
    const result = this.#perform(call, session)
    this.#calls.set(call, { sessionId, ended: result.catch(() => {}) })
    return result.finally(() => this.#calls.delete(call))
  }

  #resume(sessionId: string): OpenOptions {
    const session = resumed(this.#running, sessionId, this.#flags)
    const isOpening = [...this.#calls.values()].some(other => other.sessionId === sessionId)
    if (!isOpening && !this.#running.service('sessions').owner(sessionId)) return session
    throw usageError('That session is in use.', 'Wait for its answer, or leave out sessionId to start another.')
  }

  async #perform({ task, signal, onProgress }: Call, session: OpenOptions): Promise<CallToolResult> {
    const { runTask, seconds } = this.#options
    const deadline = seconds ? [AbortSignal.timeout(Math.ceil(seconds * 1000))] : []
    const notices: string[] = []
    const onRecord = (record: ExecRecord): void => {
      if (record.type === 'session') onProgress(`session ${record.sessionId}`)
      else if (record.type === 'tool') onProgress(record.name)
      else if (record.type === 'notice' && !record.text.startsWith('Denied ')) notices.push(record.text)
    }
    const stop = AbortSignal.any([signal, ...deadline])
    const result = await runTask(this.#running, { text: task, actor: CALLER, session, signal: stop, onRecord })
    if (!deadline[0]?.aborted) return toolResult(result, notices)
    const error = `Stopped at the time limit of ${seconds} s. Resume the session to go on.`
    return toolResult({ ...result, reason: 'timeout', error }, notices)
  }
}
