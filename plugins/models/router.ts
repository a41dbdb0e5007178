import { DscodeError } from '../../lib/errors.ts'
import type { Registry } from '../../lib/registry.ts'
import type { Adapter, Connection, ModelChoice, ModelInfo } from './api.ts'
import { type Catalog, readCatalog } from './catalog-cache.ts'
import type { ConnectionConfig } from './connection-config.ts'
import { type Connections, isPriced, layered } from './connections.ts'
import type { Keys } from './keys.ts'
import { knownModel } from './known-models.ts'

/** Where a request goes. */
export interface Route {
  adapter: Adapter
  connection: Connection
  entry: ConnectionConfig
  info: ModelInfo
  /** A local server's own word, which the config may overrule in `info`. */
  statedWindow?: number | undefined
  /** What the user should do if the key is refused. */
  keyFix: string
}

export interface RouterDependencies {
  home: string
  connections: Connections
  adapters: Registry<Adapter>
  keys: Keys
}

interface Windows {
  stated?: number
  refusedAbove?: number
}

/** Joins a choice of model to its address, adapter, key and known limits. */
export class Router {
  readonly #deps: RouterDependencies
  readonly #catalogs = new Map<string, Catalog | undefined>()
  /** By model: the window that a local server has stated, and the one that a refusal has shown. */
  readonly #windows = new Map<string, Windows>()
  readonly #unpriced = new Set<string>()

  constructor(deps: RouterDependencies) {
    this.#deps = deps
  }

  /** A template's guess counts least, then the catalog, the server and the user. No window exceeds a refusal. */
  info(choice: ModelChoice): ModelInfo {
    const { connection: id, model } = choice
    const guess = this.#deps.connections.entries.get(id)?.models?.['*']
    const reportsCost = this.providerOf(id) === 'openrouter' || undefined
    const info = layered([guess, { reportsCost }, this.#known(choice)])
    if (this.#unpriced.has(`${id}/${model}`)) delete info.reportsCost
    const { refusedAbove } = this.#windows.get(`${id}/${model}`) ?? {}
    return refusedAbove ? { ...info, contextWindow: Math.min(refusedAbove, info.contextWindow ?? Infinity) } : info
  }

  isWindowKnown(choice: ModelChoice): boolean {
    return this.#known(choice).contextWindow !== undefined
  }

  noteWindow({ connection, model }: ModelChoice, windows: Windows): void {
    const key = `${connection}/${model}`
    const known = this.#windows.get(key)
    // A server that has been restarted may take more than it once refused.
    const isRestarted = windows.stated && known?.stated && windows.stated !== known.stated
    this.#windows.set(key, { ...(!isRestarted && known), ...windows })
  }

  /** A reply has come with no cost, so no limit may count on the server's report. */
  noteUnpriced({ connection, model }: ModelChoice): void {
    this.#unpriced.add(`${connection}/${model}`)
  }

  providerOf(id: string): string | undefined {
    return this.#deps.connections.providerOf(id)
  }

  /** The connection goes to its provider itself, and not to a gateway. */
  isAtHome(id: string): boolean {
    const { entries, templates } = this.#deps.connections
    return entries.get(id)?.baseUrl === templates[this.providerOf(id) ?? '']?.baseUrl
  }

  #known(choice: ModelChoice): ModelInfo {
    const { connection: id, model } = choice
    const { connections } = this.#deps
    const listed = this.catalog(id)?.models ?? {}
    const contextWindow = this.#windows.get(`${id}/${model}`)?.stated
    const said = layered([
      Object.hasOwn(listed, model) ? listed[model] : undefined,
      contextWindow ? { contextWindow } : {},
    ])
    const own = connections.info(choice, said)
    if (own.contextWindow && isPriced(own)) return own
    const { baseUrl, options, offPeak } = connections.entries.get(id) ?? {}
    const { price, ...known } = knownModel({ provider: this.providerOf(id), baseUrl, options }, model)
    // The catalog's prices already follow the hour.
    return layered([known, isPriced(own) || offPeak ? {} : { price }, own])
  }

  catalog(id: string, { reread = false } = {}): Catalog | undefined {
    const { home, connections } = this.#deps
    const entry = connections.entries.get(id)
    if (!entry || entry.catalog === 'manual') return undefined
    if (reread || !this.#catalogs.has(id)) this.#catalogs.set(id, readCatalog(home, id, entry.baseUrl))
    return this.#catalogs.get(id)
  }

  /** Throws, naming the fix, if the connection has no address or its adapter is not here. */
  adapterOf(id: string): Adapter {
    const { connections, adapters } = this.#deps
    const wanted = connections.locate(id).adapter
    const adapter = adapters.get(wanted)
    if (adapter) return adapter
    const known = adapters.sorted().map(({ name }) => name)
    const message = `The connection ${id} needs the adapter "${wanted}": add its plugin, or use one of ${known.join(', ')}.`
    throw new DscodeError('MODEL_ADAPTER_UNKNOWN', { message })
  }

  async open(id: string): Promise<Connection> {
    const { connections, keys } = this.#deps
    return { ...connections.locate(id), apiKey: await keys.get(id, connections.entry(id)) }
  }

  async route(choice: ModelChoice): Promise<Route> {
    const { connection: id } = choice
    const entry = this.#deps.connections.entry(id)
    const [adapter, connection] = [this.adapterOf(id), await this.open(id)]
    const statedWindow = this.#windows.get(`${id}/${choice.model}`)?.stated
    return {
      adapter,
      connection,
      entry,
      statedWindow,
      info: this.info(choice),
      keyFix: this.#deps.keys.fix(id, entry),
    }
  }
}
