import { DscodeError } from '../../lib/errors.ts'
import type { Registry } from '../../lib/registry.ts'
import type { Adapter, Connection, ModelChoice, ModelInfo } from './api.ts'
import type { Route } from './ask.ts'
import { type Catalog, readCatalog } from './catalog-cache.ts'
import type { Connections } from './connections.ts'
import type { Keys } from './keys.ts'

export interface RouterParts {
  home: string
  connections: Connections
  adapters: Registry<Adapter>
  keys: Keys
}

/** Joins a choice of model to its address, adapter, key and known limits. */
export class Router {
  readonly #parts: RouterParts
  readonly #catalogs = new Map<string, Catalog | undefined>()

  constructor(parts: RouterParts) {
    this.#parts = parts
  }

  info(choice: ModelChoice): ModelInfo {
    const models = this.catalog(choice.connection)?.models ?? {}
    return this.#parts.connections.info(choice, Object.hasOwn(models, choice.model) ? models[choice.model] : undefined)
  }

  catalog(id: string, { reread = false } = {}): Catalog | undefined {
    const { home, connections } = this.#parts
    const entry = connections.entries.get(id)
    if (!entry || entry.catalog === 'manual') return undefined
    if (reread || !this.#catalogs.has(id)) this.#catalogs.set(id, readCatalog(home, id, entry.baseUrl))
    return this.#catalogs.get(id)
  }

  /** Throws, naming the fix, if the connection has no address or its adapter is not here. */
  adapterOf(id: string): Adapter {
    const { connections, adapters } = this.#parts
    const wanted = connections.locate(id).adapter
    const adapter = adapters.get(wanted)
    if (adapter) return adapter
    const known = adapters.sorted().map(({ name }) => name)
    const message = `The connection ${id} needs the adapter "${wanted}": add its plugin, or use one of ${known.join(', ')}.`
    throw new DscodeError('MODEL_ADAPTER_UNKNOWN', { message })
  }

  async open(id: string): Promise<Connection> {
    const { connections, keys } = this.#parts
    return { ...connections.locate(id), apiKey: await keys.get(id, connections.entry(id)) }
  }

  async route(choice: ModelChoice): Promise<Route> {
    const { connection: id } = choice
    const entry = this.#parts.connections.entry(id)
    const [adapter, connection] = [this.adapterOf(id), await this.open(id)]
    return { adapter, connection, entry, info: this.info(choice), keyFix: this.#parts.keys.fix(id, entry) }
  }
}
