import { DscodeError } from '../../lib/errors.ts'
import { mergePatch } from '../../lib/records.ts'
import type { Connection, ModelChoice, ModelInfo } from './api.ts'
import { builtInConnections, DEFAULT_CONNECTION } from './built-in.ts'
import type { Config, ConnectionConfig } from './config.ts'

export const DEFAULT_ADAPTER = 'openai_compat'

/** The configured connections: which one a choice means, and how to reach it. */
export class Connections {
  readonly #entries: Map<string, ConnectionConfig>
  readonly #config: Config
  readonly #env: NodeJS.ProcessEnv

  constructor(config: Config, env: NodeJS.ProcessEnv) {
    const merged = mergePatch(builtInConnections(env), config.connections) as Record<string, ConnectionConfig>
    this.#entries = new Map(Object.entries(merged))
    this.#config = config
    this.#env = env
  }

  /** The key of every connection, used or not, so that none of them can show in any output. */
  keys(): { variable: string; value: string | undefined }[] {
    const variables = new Set([...this.#entries.values()].flatMap(entry => entry.apiKeyEnv ?? []))
    return [...variables].map(variable => ({ variable, value: this.#keyIn(variable) }))
  }

  entry(id: string): ConnectionConfig {
    const entry = this.#entries.get(id)
    if (entry) return entry
    const known = [...this.#entries.keys()].join(', ')
    const message = `There is no connection named "${id}": use one of ${known}, or add it under models.connections.`
    throw new DscodeError('MODEL_CONNECTION_UNKNOWN', { message })
  }

  info({ connection, model }: ModelChoice): ModelInfo {
    const models = this.#entries.get(connection)?.models ?? {}
    return (Object.hasOwn(models, model) && models[model]) || {}
  }

  choose(wanted: Partial<ModelChoice>, current: Partial<ModelChoice> = {}): ModelChoice {
    const [asked, held, saved] = [splitModel(wanted), splitModel(current), splitModel(this.#config)]
    const savedConnection = saved.connection ?? DEFAULT_CONNECTION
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
    const message = `No model is chosen for ${connection}: pass --model ${connection}/ID, or set models.connections.${connection}.model.`
    throw new DscodeError('MODEL_MISSING', { message })
  }

  /** Throws, naming the fix, if the connection cannot work as it is set up. */
  open(id: string): Connection {
    const { adapter = DEFAULT_ADAPTER, baseUrl, apiKeyEnv, options } = this.entry(id)
    if (adapter === DEFAULT_ADAPTER && !isPlainHttpUrl(baseUrl)) {
      const message = `The connection ${id} has no usable address: set ${addressSetting(id)} to a plain http:// or https:// URL.`
      throw new DscodeError('MODEL_BASE_URL', { message })
    }
    return { id, adapter, baseUrl, options, apiKey: apiKeyEnv && this.#requireKey(id, apiKeyEnv) }
  }

  #keyIn(variable: string): string | undefined {
    return this.#env[variable]?.trim() || undefined
  }

  #requireKey(id: string, variable: string): string {
    const key = this.#keyIn(variable)
    if (key && /^[\x20-\x7e]+$/.test(key)) return key
    const message = key
      ? `${variable} holds a character that no API key has: copy the key into it again.`
      : `There is no API key for ${id}: set the environment variable ${variable}.`
    throw new DscodeError('MODEL_KEY', { message })
  }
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
