import { DscodeError } from '../../lib/errors.ts'
import { mergePatch } from '../../lib/records.ts'
import type { Connection, ModelChoice, ModelInfo } from './api.ts'
import type { Config } from './config.ts'
import type { ConnectionConfig } from './connection-config.ts'
import { azureAddress, DEFAULT_CONNECTION, LATER_TEMPLATES, templatesFor } from './templates.ts'

export const DEFAULT_ADAPTER = 'openai_compat'
export const BUILT_IN_ADAPTERS = [DEFAULT_ADAPTER, 'openai_responses', 'anthropic']

/** The configured connections: which one a choice means, and where it is. */
export class Connections {
  readonly templates: Record<string, ConnectionConfig>
  readonly entries: Map<string, ConnectionConfig>
  readonly config: Config
  readonly #providers = new Map<string, string | undefined>()

  constructor(config: Config, env: NodeJS.ProcessEnv) {
    this.config = config
    this.templates = templatesFor(env)
    this.entries = new Map(Object.entries(this.templates))
    for (const [id, own] of Object.entries(config.connections)) {
      this.entries.set(id, mergePatch(this.#templateFor(id, own), own))
    }
  }

  get defaultId(): string {
    return splitModel(this.config).connection ?? DEFAULT_CONNECTION
  }

  entry(id: string): ConnectionConfig {
    const entry = this.entries.get(id)
    if (entry) return entry
    const known = [...new Set([DEFAULT_CONNECTION, ...Object.keys(this.config.connections), ...this.entries.keys()])]
    const message = `There is no connection named "${id}": use one of ${known.join(', ')}, or add it with "dscode provider set".`
    throw new DscodeError('MODEL_CONNECTION_UNKNOWN', { message })
  }

  /** Whose server a connection leads to: a known address says so better than a name does. */
  providerOf(id: string): string | undefined {
    if (!this.#providers.has(id)) this.#providers.set(id, this.#findProvider(id))
    return this.#providers.get(id)
  }

  #findProvider(id: string): string | undefined {
    const { template = id, baseUrl } = this.entries.get(id) ?? {}
    const host = Object.hasOwn(this.config.connections, id) ? hostIn(baseUrl) : undefined
    const isTemplate = Object.hasOwn(this.templates, template) && !predatesTemplate(id, this.config.connections[id])
    const named = isTemplate && template !== 'custom' ? template : undefined
    // Any program may have a local server's usual port.
    if (!host || (named && host.startsWith('localhost:'))) return named
    if (host.endsWith('.openai.azure.com')) return 'azure'
    // DEEPSEEK_BASE_URL may name any server.
    const known = Object.entries(templatesFor({})).find(([, entry]) => hostIn(entry.baseUrl) === host)
    return known?.[0] ?? named
  }

  /** The model that `--connection ID` alone would choose. */
  defaultModel(id: string): string | undefined {
    return (id === this.defaultId ? splitModel(this.config).model : undefined) ?? this.entry(id).model
  }

  /** What the server and the config say of a model, without a template's guess for all its models. */
  info({ connection, model }: ModelChoice, listed: ModelInfo = {}): ModelInfo {
    const models = this.entries.get(connection)?.models ?? {}
    const own = this.config.connections[connection]?.models
    return layered([listed, own?.['*'], Object.hasOwn(models, model) ? models[model] : undefined])
  }

  choose(wanted: Partial<ModelChoice>, current: Partial<ModelChoice> = {}): ModelChoice {
    const [asked, held, saved] = [splitModel(wanted), splitModel(current), splitModel(this.config)]
    const savedConnection = this.defaultId
    const heldConnection = held.connection ?? savedConnection
    const connection = asked.connection ?? heldConnection
    const entry = this.entry(connection)
    // A model or an effort that was chosen for one provider means nothing to another.
    const layers = [
      asked,
      connection === heldConnection ? held : {},
      connection === savedConnection ? saved : {},
      entry,
    ]
    const model = layers.find(layer => layer.model !== undefined)?.model
    const effort = layers.find(layer => layer.effort !== undefined)?.effort
    if (model) return { connection, model, ...(effort && { effort }) }
    const message = `No model is chosen for ${connection}: pass --model ${connection}/ID, or run "dscode provider set ${connection} --model ID".`
    throw new DscodeError('MODEL_MISSING', { message })
  }

  /** All but its key. Throws, naming the fix, if it has no usable address. */
  locate(id: string): Connection {
    const { adapter = DEFAULT_ADAPTER, baseUrl, options } = this.entry(id)
    if (BUILT_IN_ADAPTERS.includes(adapter) && !isPlainHttpUrl(baseUrl)) {
      const message = `The connection ${id} has no usable address: set ${addressSetting(id)} to a plain http:// or https:// URL.`
      throw new DscodeError('MODEL_BASE_URL', {
        message,
        hint: `"dscode provider set ${id} --api-base URL" saves one.`,
        field: 'baseUrl',
      })
    }
    const provider = this.providerOf(id)
    const isAzure = /\.azure\.com$/.test(hostIn(baseUrl) ?? '') && provider === 'azure'
    return { id, adapter, provider, baseUrl: isAzure ? azureAddress(baseUrl) : baseUrl, options }
  }

  /** Where the server that a choice leads to takes web searches, which is always on that same host. */
  searchUrl(current: Partial<ModelChoice>): string | undefined {
    const id = splitModel(current).connection ?? this.defaultId
    const { adapter = DEFAULT_ADAPTER, baseUrl = '', search } = this.entries.get(id) ?? {}
    const provider = this.providerOf(id)
    const isKnownToSearch = BUILT_IN_ADAPTERS.includes(adapter) && (provider === 'deepseek' || provider === 'anthropic')
    if (!(search ?? isKnownToSearch) || !isPlainHttpUrl(baseUrl)) return undefined
    const { origin, pathname } = new URL(baseUrl)
    const root = pathname.replace(/(\/v1)?\/*$/, '')
    const isBeside = provider === 'deepseek' && adapter !== 'anthropic'
    return `${origin}${isBeside ? root.replace(/(\/beta|\/anthropic)?$/, '/anthropic') : root}/v1/messages`
  }

  /** A connection that was set up for Chat Completions, or for no template at all, goes on as it was. */
  #templateFor(id: string, own: ConnectionConfig): ConnectionConfig {
    const name = own.template ?? id
    const template = (Object.hasOwn(this.templates, name) && this.templates[name]) || {}
    const { adapter: _, ...withChat } = template
    if (name === 'openai' && (own.baseUrl || own.options)) return withChat
    if (predatesTemplate(id, own)) return { ...withChat, models: {}, keyOptional: !own.apiKeyEnv }
    // The template's options are its own adapter's.
    const isOtherBuiltIn = own.adapter === 'anthropic' || own.adapter === 'openai_responses'
    return isOtherBuiltIn ? { ...template, options: undefined } : template
  }
}

/** Later layers win. */
export function layered(layers: (ModelInfo | undefined)[]): ModelInfo {
  return layers.reduce<Record<string, unknown>>((info, layer) => mergePatch(info, { ...layer }), {})
}

export function isPriced(info: ModelInfo | undefined): boolean {
  return info?.price?.input !== undefined && info.price.output !== undefined
}

function predatesTemplate(id: string, own: ConnectionConfig | undefined): boolean {
  return LATER_TEMPLATES.includes(id) && !own?.template && Boolean(own?.baseUrl || own?.adapter)
}

function hostIn(address: string | undefined): string | undefined {
  return address && URL.canParse(address) ? new URL(address).host.replace('127.0.0.1', 'localhost') : undefined
}

/** Where the user changes a connection's address. */
export function addressSetting(id: string): string {
  return `${id === DEFAULT_CONNECTION ? 'DEEPSEEK_BASE_URL or ' : ''}models.connections.${id}.baseUrl`
}

function splitModel({ connection, model, effort }: Partial<ModelChoice>): Partial<ModelChoice> {
  if (connection !== undefined || !model?.includes('/')) return { connection, model, effort }
  const slash = model.indexOf('/')
  return { connection: model.slice(0, slash), model: model.slice(slash + 1), effort }
}

/** Paths are added to the end of it, and errors show it, so it may hold no query and no password. */
function isPlainHttpUrl(text: string | undefined): boolean {
  if (!text || !URL.canParse(text)) return false
  const { protocol, username, password, search, hash } = new URL(text)
  return /^https?:$/.test(protocol) && !(username || password || search || hash)
}
