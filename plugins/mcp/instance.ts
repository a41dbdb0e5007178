import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  Client,
  type ElicitResult,
  ProtocolError,
  type RequestOptions,
  type Tool,
  type Transport,
  UrlElicitationRequiredError,
} from '@modelcontextprotocol/client'
import * as z from 'zod'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { isTooDeep, MAX_NESTING } from '../../lib/nesting.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { MAX_TIMER_SECONDS, unlessAborted, within } from '../../lib/time.ts'
import manifest from '../../package.json' with { type: 'json' }
import type { Session } from '../sessions/api.ts'
import { type Asking, Calls, type Limit } from './calls.ts'
import type { ListedTool, Listing } from './catalog.ts'
import type { Dependencies } from './dependencies.ts'
import type { Elicitation } from './elicitation.ts'
import { needsLogin, statusOf } from './failures.ts'
import { environmentOf, type Launch } from './launch.ts'
import { type Ask, allPages, fetchListing } from './listing.ts'
import { storedProvider } from './logins.ts'
import { type Connect, negotiateHttp, negotiateStdio, type Opening } from './negotiate.ts'
import type { Server } from './servers.ts'
import { ProcessTransport } from './stdio.ts'
import { runTask } from './task.ts'

export interface ConnectionOptions {
  server: Server
  launch: Launch
  /** Whose sandbox it runs in, if it is sandboxed. */
  session?: Session
  mask(text: string): string
  onListChange?(): void
}

type Result = Record<string, unknown>

const GOODBYE_MS = 1000
const MAX_INSTRUCTIONS = 2000
/** The library's own schemas would refuse a whole answer for one odd item. */
const ANY_RESULT = z.looseObject({})

/** One life of a server: a process, or a session over HTTP. */
export class ServerInstance {
  isClosed = false
  readonly #deps: Dependencies
  readonly #options: ConnectionOptions
  readonly #lifetime = new AbortController()
  readonly #calls: Calls
  #client: Client
  /** What the library has said since the last listing began, such as why it left out a tool. */
  #warnings: string[] = []
  #transport: Transport | undefined
  #isChecking = false
  /** Why dscode hung up, if the server passed a limit. */
  #refusal: string | undefined

  constructor(deps: Dependencies, options: ConnectionOptions) {
    this.#deps = deps
    this.#options = options
    this.#calls = new Calls(options.server.entry.toolTimeoutSeconds)
    this.#client = this.#newClient('legacy')
  }

  async open(): Promise<Listing> {
    const seconds = this.#options.server.entry.startupTimeoutSeconds
    const late = setTimeout(
      () => this.#lifetime.abort(new Error(`It did not start within ${seconds} s.`)),
      seconds * 1000,
    )
    try {
      await unlessAborted(this.#lifetime.signal, this.#connect())
      this.#client.onclose = () => void this.close()
      this.#client.onerror = error => void this.#checkAfter(error)
      this.#subscribe()
      return await unlessAborted(this.#lifetime.signal, this.list())
    } catch (error) {
      await this.close()
      throw error
    } finally {
      clearTimeout(late)
    }
  }

  async list(): Promise<Listing> {
    const timeout = this.#options.server.entry.startupTimeoutSeconds * 1000
    // Only the library's own listing checks the headers that a tool of the newer revision asks for.
    const ask: Ask = (method, params) =>
      method === 'tools/list' && this.#isModern
        ? this.#client.listTools(undefined, { timeout, cacheMode: 'bypass' })
        : this.#client.request({ method, params }, ANY_RESULT, { timeout })
    this.#warnings = []
    const listing = await fetchListing(ask, this.#client.getServerCapabilities() ?? {})
    const instructions = this.#client.getInstructions()?.trim().slice(0, MAX_INSTRUCTIONS)
    return { ...listing, instructions, warnings: [...listing.warnings, ...this.#warnings] }
  }

  ask(method: string, params: Result, asking: Asking): Promise<Result> {
    return this.#limited(asking, options => this.#client.request({ method, params }, ANY_RESULT, options))
  }

  listAll(method: string, key: string, asking: Asking): Promise<Result[]> {
    return allPages((name, params) => this.ask(name, params, asking), method, key)
  }

  callTool({ name, isTask, parameters }: ListedTool, args: Result, asking: Asking): Promise<Result> {
    const call = { name, arguments: args }
    if (this.#isModern) {
      const toolDefinition = { name, inputSchema: parameters } as Tool
      return this.#limited(asking, options => this.#client.callTool(call, { ...options, toolDefinition }))
    }
    if (!isTask) return this.ask('tools/call', call, asking)
    return this.#limited(asking, (options, limit) =>
      runTask(
        (method, params, signal) => this.#client.request({ method, params }, ANY_RESULT, signal && options),
        call,
        limit,
      ),
    )
  }

  /** Whether the request never reached a handler, as when the server has restarted and forgotten its session. */
  wasTurnedAway(error: unknown): boolean {
    const status = statusOf(error)
    return Boolean(this.#transport?.sessionId) && (status === 404 || status === 400)
  }

  explain(error: unknown): string {
    const { name } = this.#options.server
    const ending = this.#transport instanceof ProcessTransport && this.#transport.ending
    if (this.#refusal) return this.#refusal
    if (ending) return ending
    if (needsLogin(error)) return `It wants a login. Run "dscode mcp login ${name}", or check its headers.`
    if (!(error instanceof TypeError && error.cause)) return oneLine(messageOf(error), 2000)
    return `It cannot be reached (${codeOf(error.cause) ?? messageOf(error.cause)}).`
  }

  async close(): Promise<void> {
    const transport = this.#transport as (Transport & { terminateSession?(): Promise<void> }) | undefined
    const isFirst = !this.isClosed
    this.isClosed = true
    const goodbye = isFirst && transport?.terminateSession?.().catch(() => {})
    if (goodbye) await within(GOODBYE_MS, goodbye)
    if (transport instanceof ProcessTransport) await transport.stop()
    else if (isFirst) await transport?.close()
    this.#lifetime.abort(new Error('It was stopped.'))
  }

  get #isModern(): boolean {
    return this.#client.getProtocolEra() === 'modern'
  }

  #newClient(mode: Opening): Client {
    const { server, launch, onListChange } = this.#options
    const roots = launch.root && [{ uri: pathToFileURL(launch.root).href, name: basename(launch.root) }]
    const warn = (text: unknown): void => void this.#warnings.push(oneLine(String(text).replace('[mcp-sdk]', ''), 300))
    // Half, so that a server which ignores the question has time left for `initialize`.
    const probe = { timeoutMs: server.entry.startupTimeoutSeconds * 500 }
    const client = new Client(
      { name: 'dscode', version: manifest.version },
      {
        capabilities: { elicitation: { form: {}, url: {} }, ...(roots && { roots: {} }) },
        versionNegotiation: { mode, probe },
        logger: { debug() {}, warn },
      },
    )
    if (roots) client.setRequestHandler('roots/list', () => ({ roots }))
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) => this.#elicit(params, mcpReq.signal))
    client.fallbackNotificationHandler = async ({ method }) => {
      if (/^notifications\/(tools|prompts|resources)\/list_changed$/.test(method)) onListChange?.()
    }
    return client
  }

  /** In the newer revision, a server tells of changes only those who ask. If it will not, its last list holds. */
  #subscribe(): void {
    const { tools, prompts, resources } = this.#client.getServerCapabilities() ?? {}
    const filter = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
    }
    if (this.#isModern && Object.values(filter).includes(true)) this.#client.listen(filter).catch(() => {})
  }

  async #elicit(request: Elicitation, withdrawn: AbortSignal): Promise<ElicitResult> {
    const { questions } = this.#deps
    const { server, mask } = this.#options
    const { sessions } = this.#calls
    const session = sessions.find(each => questions?.isAttended?.(each)) ?? sessions[0]
    if (!session) return { action: 'decline' }
    return this.#calls.whileAsking(session, async ended => {
      const { elicit } = await import('./elicitation.ts')
      const signal = AbortSignal.any([withdrawn, ended])
      return elicit(request, { server: server.name, session, signal, questions, mask })
    })
  }

  #limited(asking: Asking, work: (options: RequestOptions, limit: Limit) => Promise<Result>): Promise<Result> {
    return this.#calls.run(asking, limit => {
      const onprogress: RequestOptions['onprogress'] = ({ progress, total, message }) => {
        limit.renew()
        // The library reports each round of questions as progress, in words that are not for users.
        if (message?.startsWith('Fulfilling input required by ')) return
        asking.onProgress?.(message ?? `${progress}${total ? `/${total}` : ''}`)
      }
      // The library's own limit cannot stand still for a question.
      const options = { signal: limit.signal, timeout: MAX_TIMER_SECONDS * 1000, onprogress }
      return work(options, limit).catch(error => this.#showPagesOf(error, limit.signal))
    })
  }

  /** A server may refuse a request until the user has visited a page. */
  async #showPagesOf(error: unknown, signal: AbortSignal): Promise<never> {
    if (!(error instanceof UrlElicitationRequiredError)) throw error
    for (const page of error.elicitations) {
      const { action } = await this.#elicit(page, signal)
      if (action !== 'accept') throw new Error('It needs the user to visit a page first, which was declined.')
    }
    throw new Error('It needed the user to visit a page first. They have opened it, so try again.')
  }

  async #connect(): Promise<void> {
    const { server, launch } = this.#options
    const { url, headers } = launch
    const connect: Connect = (transport, opening) => this.#shakeHands(transport, opening)
    if (!url) return negotiateStdio(await this.#spawn(), connect)
    const { httpTransport } = await import('./http.ts')
    const authProvider = storedProvider(this.#deps, { id: server.id, url })
    const onTooLarge = (error: Error): void => this.#refuse(error.message)
    const over = ({ sse }: { sse: boolean }): Transport =>
      httpTransport({ url, headers, onTooLarge }, { sse, authProvider })
    return server.entry.type === 'sse' ? connect(over({ sse: true }), 'legacy') : negotiateHttp(over, connect)
  }

  async #shakeHands(transport: Transport, opening: Opening): Promise<void> {
    this.#transport = transport
    if (this.isClosed) throw new Error('It was stopped.')
    this.#limitNesting(transport)
    this.#client = this.#newClient(opening)
    await this.#client.connect(transport, {
      timeout: this.#options.server.entry.startupTimeoutSeconds * 1000 + GOODBYE_MS,
    })
  }

  /** The library puts one listener after another on a transport as it connects, and none may see too deep a message. */
  #limitNesting(transport: Transport): void {
    let guarded: Transport['onmessage']
    const set = (deliver: Transport['onmessage']): void => {
      guarded = (message, extra) => {
        if (isTooDeep(message)) this.#refuse(`It sent a message nested over ${MAX_NESTING} levels deep.`)
        else deliver?.(message, extra)
      }
    }
    Object.defineProperty(transport, 'onmessage', { configurable: true, get: () => guarded, set })
  }

  /** Closing ends the calls that wait. */
  #refuse(reason: string): void {
    this.#refusal ??= reason
    void this.close()
  }

  async #spawn(): Promise<ProcessTransport> {
    const { server, launch, session } = this.#options
    const running = await this.#deps.processes.start({
      argv: launch.argv,
      cwd: launch.cwd,
      env: await environmentOf(this.#deps, server, launch),
      policy: server.isSandboxed ? 'sandbox' : 'host',
      session: server.isSandboxed ? session : undefined,
      signal: this.#lifetime.signal,
      isolated: true,
      stdin: 'pipe',
      label: `MCP server ${server.name}`,
    })
    return new ProcessTransport(running)
  }

  /** Over HTTP nothing says that a server has died, so after an error it is asked. Closing ends the calls that wait. */
  async #checkAfter(error: Error): Promise<void> {
    if (this.#isChecking || this.isClosed || !this.#options.launch.url) return
    // A broken SSE stream takes its session with it.
    if (error.message.startsWith('SSE error')) return this.close()
    this.#isChecking = true
    const isGone = await (this.#isModern ? this.#client.discover() : this.#client.ping()).then(
      () => false,
      failure => !(failure instanceof ProtocolError),
    )
    this.#isChecking = false
    if (isGone) await this.close()
  }
}
