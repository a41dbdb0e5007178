import { resolve } from 'node:path'
import type { Exit } from '../host/api.ts'
import type { Host } from '../host/host.ts'
import { createHost, startHost } from '../launch/start.ts'
import { DscodeError, exitCodeOf, messageOf, usageError } from '../lib/errors.ts'
import { defaultHome } from '../lib/home.ts'
import type { OpenOptions } from '../plugins/agent/api.ts'
import type { Answer } from '../plugins/approvals/api.ts'
import type { ResultRecord } from '../plugins/exec/api.ts'
import { execConfig } from '../plugins/exec/config.ts'
import { EXIT_CODES } from '../plugins/exec/outcome.ts'
import { recordPrinter } from '../plugins/exec/printers.ts'
import { Report } from '../plugins/exec/report.ts'
import { type Caller, Run } from '../plugins/exec/run.ts'
import type { Importer } from '../rows/third-party.ts'
import type { AgentOptions, EmbeddedAgent, RunOptions } from './agent-api.ts'
import { checkOptions, checkSettings, compositionOf } from './composition.ts'

const RUN_OPTIONS: Record<keyof RunOptions, string> = { prompt: 'string', onEvent: 'function', signal: 'object' }
const ABORTED: Exit = { code: EXIT_CODES.aborted }
/** The program's own stdout is not a plugin's to write to. */
const NO_STDOUT = { write(): void {}, isTerminal: false }

export async function startAgent(options: AgentOptions, importModule: Importer): Promise<EmbeddedAgent> {
  checkOptions(options)
  const { composition, modules } = await compositionOf(options)
  const host = createHost({ home: resolve(options.home ?? defaultHome()), stdout: NO_STDOUT, importModule, modules })
  try {
    const { sessionId, workspace } = await startHost(host, composition)
    const { settings, overrides } = options
    checkSettings(host, { ...settings, ...overrides })
    const agent = new Embedded(host, options, { sessionId, cwd: workspace, settings, overrides })
    await host.hooks.ready.promise()
    return { run: request => agent.run(request), close: () => agent.close() }
  } catch (error) {
    await host.stop({ code: exitCodeOf(error), error })
    throw error
  }
}

/** One session in a Host of its own, worked on by runs like those of `exec`. */
class Embedded {
  readonly #host: Host
  readonly #options: AgentOptions
  readonly #services: ConstructorParameters<typeof Run>[0]
  /** A plugin may stop the Host too, as the agent does when it cannot write the log. */
  readonly #stopped: Promise<void>
  #exit: Exit | undefined
  #session: OpenOptions
  #running: { report: Report; stop: AbortController } | undefined

  constructor(host: Host, options: AgentOptions, session: OpenOptions) {
    this.#host = host
    this.#options = options
    this.#session = session
    this.#services = {
      agent: host.service('agent'),
      client: host.service('client'),
      models: host.service('models'),
      sessions: host.service('sessions'),
      goals: host.isRunning('goals') ? host.service('goals') : undefined,
    }
    this.#services.sessions.hooks.event.tap('sdk', (event, child) => this.#running?.report.countChild(event, child))
    this.#stopped = host.exitRequested.then(exit => {
      this.#exit = exit
      this.#running?.stop.abort()
      return host.stop(exit)
    })
  }

  async run(request: RunOptions): Promise<ResultRecord> {
    this.#refuseUnlessReady(request)
    const { prompt, onEvent, signal } = request
    const stop = new AbortController()
    const thrown: unknown[] = []
    const handling = new Set<Promise<unknown>>()
    const fail = (error: unknown): void => {
      thrown.push(error)
      stop.abort()
    }
    const printer = recordPrinter(record => {
      const handled: Promise<unknown> = (async () => onEvent?.(record))()
        .catch(fail)
        .finally(() => handling.delete(handled))
      handling.add(handled)
    })
    const report = new Report([printer])
    const abort = (): void => stop.abort()
    this.#running = { report, stop }
    if (signal?.aborted) abort()
    signal?.addEventListener('abort', abort)
    const exit = await this.#perform(prompt, report, stop.signal).finally(() => {
      signal?.removeEventListener('abort', abort)
      this.#running = undefined
    })
    const result = report.end(exit)
    await Promise.all(handling)
    if (thrown.length > 0) throw thrown[0]
    return result
  }

  close(): Promise<void> {
    this.#host.exit({ code: 0 })
    return this.#stopped
  }

  #refuseUnlessReady(request: RunOptions): void {
    checkOptions(request, RUN_OPTIONS)
    if (!request.prompt?.trim()) throw usageError('There is no prompt.')
    if (this.#exit) {
      const why = this.#exit.error === undefined ? '' : ` ${messageOf(this.#exit.error)}`
      throw new DscodeError('AGENT_CLOSED', { message: `This agent is closed.${why}`, hint: 'Create another.' })
    }
    if (!this.#running) return
    const hint = 'Wait for that run, or create another agent.'
    throw new DscodeError('AGENT_BUSY', { message: 'This agent is running a prompt already.', hint })
  }

  async #perform(prompt: string, report: Report, signal: AbortSignal): Promise<Exit> {
    const config = execConfig.parse({ prompt, session: this.#session })
    const run = new Run(this.#services, config, { report, caller: this.#caller(prompt, report, signal) })
    const exit = await run.perform().catch(error => ({ code: exitCodeOf(error), error }))
    const session = this.#services.agent.sessions().find(({ id }) => id === report.sessionId)
    if (session) {
      this.#session = { sessionId: session.id }
      report.goal = this.#services.goals?.get(session)
    }
    await run.leave()
    if (this.#exit?.error !== undefined) return this.#exit
    return signal.aborted ? ABORTED : exit
  }

  #caller(prompt: string, report: Report, signal: AbortSignal): Caller {
    const { onApproval, onQuestion } = this.#options
    const failed = (name: string, error: unknown): void => report.notice(`${name} threw: ${messageOf(error)}`)
    return {
      signal,
      isScript: !onApproval && !onQuestion,
      readInput: async () => ({ text: prompt }),
      async approve(approval) {
        if (!onApproval) return { decision: 'deny', message: 'Nobody is there to approve it.' }
        try {
          return answerOf(await onApproval(structuredClone(approval)))
        } catch (error) {
          failed('onApproval', error)
          return { decision: 'deny' }
        }
      },
      answer:
        onQuestion &&
        (async question => {
          try {
            const given = await onQuestion(structuredClone(question))
            return given === undefined ? undefined : [given].flat().map(String)
          } catch (error) {
            failed('onQuestion', error)
            return undefined
          }
        }),
    }
  }
}

/** Whatever is not plainly a yes is a no. */
function answerOf(given: boolean | Answer | undefined): Answer {
  if (typeof given !== 'object' || given === null) return { decision: given === true ? 'allow' : 'deny' }
  return { ...given, decision: given.decision === 'allow' ? 'allow' : 'deny' }
}
