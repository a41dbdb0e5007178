import { messageOf } from '../../lib/errors.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Catalog, Listing, Offer } from './catalog.ts'
import type { Dependencies } from './dependencies.ts'
import type { ServerInstance } from './instance.ts'
import type { Launch } from './launch.ts'
import type { Server } from './servers.ts'

export interface LinkOptions {
  deps: Dependencies
  catalog: Catalog
  server: Server
  launch: Launch
  /** The session that it belongs to, unless all share it. */
  session?: Session
  onChange?(): void
}

/** A server across its restarts. It starts when it is first needed, and again when it is needed after it has died. */
export class Link {
  readonly server: Server
  readonly launch: Launch
  /** Undefined until its tools are known. */
  offer: Offer | undefined
  /** Why its last start failed. */
  problem: string | undefined
  /** It should be in a sandbox, but the session has full access. */
  isUnconfined = false
  /** Settles when the start under way has ended, well or badly. */
  starting: Promise<void> | undefined
  readonly #options: LinkOptions
  #instance: ServerInstance | undefined
  #listing: Listing | undefined
  #relisting: Promise<void> = Promise.resolve()
  #isRelistDue = false
  #isClosed = false
  #users = 0

  constructor(options: LinkOptions) {
    this.#options = options
    this.server = options.server
    this.launch = options.launch
    this.review()
  }

  get isRunning(): boolean {
    return !this.starting && this.#instance?.isClosed === false
  }

  /** Catches up with what another process has approved or listed. */
  review(): void {
    const { catalog, server, launch } = this.#options
    const listing = (this.isRunning ? undefined : catalog.listing(server, launch)) ?? this.#listing
    this.offer = listing && catalog.offer(server, listing)
  }

  start(): Promise<void> {
    this.starting ??= this.#open()
      .then(
        () => undefined,
        error => this.mask(this.#whyNotStarted(error)),
      )
      .then(problem => {
        this.problem = problem
        this.starting = undefined
        if (!this.#isClosed) this.#options.onChange?.()
      })
    return this.starting
  }

  async restart(): Promise<void> {
    await this.#instance?.close()
    await this.starting
    await this.start()
  }

  /** Stops it until it is next needed, unless it is busy. */
  async rest(): Promise<void> {
    if (this.#users === 0 && !this.starting) await this.#instance?.close()
  }

  /** Does `work` on a running server. */
  async use<T>(signal: AbortSignal, work: (instance: ServerInstance) => Promise<T>): Promise<T> {
    this.#users++
    try {
      return await this.#attempt(signal, work)
    } finally {
      this.#users--
    }
  }

  /** It is tried again only if it is certain that nothing ran. */
  async #attempt<T>(signal: AbortSignal, work: (instance: ServerInstance) => Promise<T>, isRetry = false): Promise<T> {
    const instance = await unlessAborted(signal, this.#running())
    try {
      const result = await work(instance)
      // A call that changes the list says so before it answers, and the next request should know.
      await unlessAborted(signal, this.#relisting)
      return result
    } catch (error) {
      if (isRetry || !instance.wasTurnedAway(error)) throw this.#failure(this.mask(instance.explain(error)))
      await instance.close()
      return this.#attempt(signal, work, true)
    }
  }

  mask(text: string): string {
    const masked = this.launch.secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text)
    return this.#options.deps.secrets.mask(masked)
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await this.#instance?.close()
    await this.starting
  }

  async #running(): Promise<ServerInstance> {
    const { deps, session } = this.#options
    if (this.isUnconfined && this.isRunning && deps.permissions?.preset(session) !== 'danger-full-access') {
      await this.#instance?.close()
    }
    await (this.isRunning ? this.#relisting : this.start())
    if (this.problem || !this.#instance) throw this.#failure(this.problem ?? 'It is not running.')
    return this.#instance
  }

  #failure(why: string): Error {
    return new Error(`The MCP server "${this.server.name}" failed. ${why}`)
  }

  async #open(): Promise<void> {
    const { deps, server, launch, session } = this.#options
    this.#instance = undefined
    await this.#requireSandbox()
    const { ServerInstance } = await import('./instance.ts')
    if (this.#isClosed) throw new Error('It was stopped.')
    this.#instance = new ServerInstance(deps, {
      server,
      launch,
      session,
      mask: text => this.mask(text),
      onListChange: () => this.#relist(),
    })
    this.#adopt(await this.#instance.open())
  }

  async #requireSandbox(): Promise<void> {
    const { deps, server, session } = this.#options
    this.isUnconfined = false
    if (!server.isSandboxed || (await deps.processes.isSandboxed(session))) return
    if ((await deps.sandbox?.status())?.state === 'external') return
    this.isUnconfined = deps.permissions?.preset(session) === 'danger-full-access'
    if (this.isUnconfined) return
    throw new Error(`It must run in a sandbox, and there is none. See "dscode doctor", or ${this.#exemption}.`)
  }

  get #exemption(): string {
    return `exempt it with "dscode mcp enable ${this.server.name} --no-sandbox"`
  }

  /** To a server in the sandbox, what is kept from it looks merely missing. */
  #whyNotStarted(error: unknown): string {
    if (!this.#instance) return messageOf(error)
    const why = this.#instance.explain(error)
    if (!this.server.isSandboxed || this.isUnconfined) return why
    return `${why} It runs in the sandbox: if it needs the network or files outside the workspace, ${this.#exemption}.`
  }

  #adopt(listing: Listing): void {
    const { catalog, server, launch } = this.#options
    catalog.save(server, launch, listing)
    this.#listing = listing
    this.offer = catalog.offer(server, listing)
  }

  /** A burst of notices costs one more listing. If that fails, the last list holds. */
  #relist(): void {
    if (this.#isRelistDue) return
    this.#isRelistDue = true
    const relist = async (): Promise<void> => {
      this.#isRelistDue = false
      const listing = this.isRunning && (await this.#instance?.list())
      if (!listing || this.#isClosed) return
      this.#adopt(listing)
      this.#options.onChange?.()
    }
    this.#relisting = Promise.all([this.#relisting, this.starting])
      .then(relist)
      .catch(() => {})
  }
}
