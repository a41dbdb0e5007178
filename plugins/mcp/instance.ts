import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import { ErrorCode, ListRootsRequestSchema, McpError, ResultSchema } from '@modelcontextprotocol/sdk/types.js'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { isTooDeep, MAX_NESTING } from '../../lib/nesting.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { unlessAborted, within } from '../../lib/time.ts'
import manifest from '../../package.json' with { type: 'json' }
import type { Session } from '../sessions/api.ts'
import type { ListedTool, Listing } from './catalog.ts'
import type { Dependencies } from './dependencies.ts'
import { environmentOf, type Launch } from './launch.ts'
import { type Ask, allPages, fetchListing } from './listing.ts'
import { storedProvider } from './logins.ts'
import type { Server } from './servers.ts'
import { ProcessTransport } from './stdio.ts'

export interface ConnectionOptions {
  server: Server
  launch: Launch
  /** Whose sandbox it runs in, if it is sandboxed. */
  session?: Session
  onListChange?(): void
}

export interface Asking {
  signal: AbortSignal
  onProgress?(text: string): void
}

type Result = Record<string, unknown>

const GOODBYE_MS = 1000
const MAX_INSTRUCTIONS = 2000

/** One life of a server: a process, or a session over HTTP. */
export class ServerInstance {
  isClosed = false
  readonly #deps: Dependencies
  readonly #options: ConnectionOptions
  readonly #lifetime = new AbortController()
  readonly #client = new Client({ name: 'dscode', version: manifest.version })
  #transport: Transport | undefined
  #isChecking = false
  /** Why dscode hung up, if the server passed a limit. */
  #refusal: string | undefined

  constructor(deps: Dependencies, options: ConnectionOptions) {
    this.#deps = deps
    this.#options = options
    if (options.launch.root) this.#offerRoot(options.launch.root)
    this.#client.fallbackNotificationHandler = async ({ method }) => {
      if (/^notifications\/(tools|prompts)\/list_changed$/.test(method)) options.onListChange?.()
    }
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
    const ask: Ask = (method, params) => this.#client.request({ method, params }, ResultSchema, { timeout })
    const listing = await fetchListing(ask, this.#client.getServerCapabilities() ?? {})
    return { ...listing, instructions: this.#client.getInstructions()?.trim().slice(0, MAX_INSTRUCTIONS) }
  }

  ask(method: string, params: Result, asking: Asking): Promise<Result> {
    return this.#limited(asking, options => this.#client.request({ method, params }, ResultSchema, options))
  }

  listAll(method: string, key: string, asking: Asking): Promise<Result[]> {
    return allPages((name, params) => this.ask(name, params, asking), method, key)
  }

  callTool({ name, isTask }: ListedTool, args: Result, asking: Asking): Promise<Result> {
    const request = { method: 'tools/call', params: { name, arguments: args } }
    if (!isTask) return this.ask(request.method, request.params, asking)
    return this.#limited(asking, async options => {
      const { tasks } = this.#client.experimental
      let taskId: string | undefined
      options.signal?.addEventListener('abort', () => taskId && void tasks.cancelTask(taskId).catch(() => {}))
      for await (const message of tasks.requestStream(request, ResultSchema, { ...options, task: {} })) {
        if (message.type === 'result') return message.result
        if (message.type === 'error') throw message.error
        taskId = message.task.taskId
      }
      throw new Error('The task ended without a result.')
    })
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
    if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) {
      return 'It did not answer in time. Raise "toolTimeoutSeconds" if it needs longer.'
    }
    if (!(error instanceof TypeError && error.cause)) return oneLine(messageOf(error), 2000)
    return `It cannot be reached (${codeOf(error.cause) ?? messageOf(error.cause)}).`
  }

  async close(): Promise<void> {
    const transport = this.#transport as (Transport & { terminateSession?(): Promise<void> }) | undefined
    const isFirst = !this.isClosed
    this.isClosed = true
    const goodbye = isFirst && transport?.terminateSession?.().catch(() => {})
    if (goodbye) await within(GOODBYE_MS, goodbye)
    if (isFirst || transport instanceof ProcessTransport) await transport?.close()
    this.#lifetime.abort(new Error('It was stopped.'))
  }

  #offerRoot(folder: string): void {
    const roots = [{ uri: pathToFileURL(folder).href, name: basename(folder) }]
    this.#client.registerCapabilities({ roots: {} })
    this.#client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }))
  }

  /** The SDK never takes its listener off a signal, and would later cancel requests that have long finished. */
  async #limited(asking: Asking, work: (options: RequestOptions) => Promise<Result>): Promise<Result> {
    asking.signal.throwIfAborted()
    const request = new AbortController()
    const cancel = (): void => request.abort('The user stopped it.')
    asking.signal.addEventListener('abort', cancel)
    try {
      return await work({
        signal: request.signal,
        timeout: this.#options.server.entry.toolTimeoutSeconds * 1000,
        resetTimeoutOnProgress: true,
        onprogress: ({ progress, total, message }) =>
          asking.onProgress?.(message ?? `${progress}${total ? `/${total}` : ''}`),
      })
    } finally {
      asking.signal.removeEventListener('abort', cancel)
    }
  }

  async #connect(): Promise<void> {
    const { server, launch } = this.#options
    const { url, headers } = launch
    if (!url) return this.#shakeHands(await this.#spawn())
    const { httpTransport } = await import('./http.ts')
    const authProvider = storedProvider(this.#deps, { id: server.id, url })
    const onTooLarge = (error: Error): void => this.#refuse(error.message)
    const over = (sse: boolean): Promise<void> =>
      this.#shakeHands(httpTransport({ url, headers, onTooLarge }, { sse, authProvider }))
    if (server.entry.type === 'sse') return over(true)
    return over(false).catch(async error => {
      if (![400, 404, 405].includes(statusOf(error) ?? 0)) throw error
      // An older server takes no POST at its address.
      await this.#client.close()
      await over(true).catch(() => Promise.reject(error))
    })
  }

  async #shakeHands(transport: Transport): Promise<void> {
    this.#lifetime.signal.throwIfAborted()
    this.#transport = transport
    const connected = this.#client.connect(transport, {
      timeout: this.#options.server.entry.startupTimeoutSeconds * 1000 + GOODBYE_MS,
    })
    const deliver = transport.onmessage
    transport.onmessage = (message, extra) => {
      if (isTooDeep(message)) this.#refuse(`It sent a message nested over ${MAX_NESTING} levels deep.`)
      else deliver?.(message, extra)
    }
    await connected
  }

  /** Closing ends the calls that wait. */
  #refuse(reason: string): void {
    this.#refusal ??= reason
    void this.close()
  }

  async #spawn(): Promise<Transport> {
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
    const isGone = await this.#client.ping().then(
      () => false,
      failure => !(failure instanceof McpError),
    )
    this.#isChecking = false
    if (isGone) await this.close()
  }
}

function statusOf(error: unknown): number | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined
  return typeof code === 'number' && !(error instanceof McpError) ? code : undefined
}

function needsLogin(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof McpError) return false
  // `errorCode` marks a refusal by the authorization server, as of a refresh token.
  return statusOf(error) === 401 || 'errorCode' in error || /^Unauthorized|HTTP 401/.test(error.message)
}
