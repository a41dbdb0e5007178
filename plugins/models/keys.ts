import { join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import type { Secrets } from '../secrets/api.ts'
import type { ConnectionSummary } from './api.ts'
import type { ConnectionConfig } from './connection-config.ts'
import { asRecord, asText, parseJson } from './json.ts'

/** A connection's part of credentials.json: the key, or the name under which the system keychain has it. */
export interface StoredKey {
  apiKey?: string
  keychain?: string
}

export type Credentials = Record<string, unknown> & { connections: Record<string, StoredKey> }

export function credentialsFile(home: string): string {
  return join(home, 'credentials.json')
}

/** The parser's own message is left out, because it quotes the text. */
export function parseCredentials(text: string, file: string): Credentials {
  const parsed = text.trim() ? parseJson(text) : {}
  const connections = isRecord(parsed) ? (parsed.connections ?? {}) : undefined
  if (isRecord(connections) && Object.values(connections).every(isRecord)) {
    return { ...asRecord(parsed), connections } as Credentials
  }
  const hint = 'Correct it to {"connections": {"ID": {"apiKey": "…"}}}, or move it away and store the keys again.'
  throw new DscodeError('CREDENTIALS_INVALID', { message: `${file} is not valid.`, hint })
}

export function checkKey(key: string, holder: string): string {
  if (/^[\x20-\x7e]+$/.test(key)) return key
  throw new DscodeError('MODEL_KEY', {
    message: `${holder} holds a character that no API key has: copy the key again.`,
  })
}

/** Finds each connection's key. The file is read afresh, so a running Host takes up a key that was just stored. */
export class Keys {
  readonly #file: string
  readonly #env: NodeJS.ProcessEnv
  readonly #secrets: Secrets
  readonly #masked = new Set<string>()
  readonly #fromKeychain = new Map<string, string>()

  constructor({ home, env, secrets }: { home: string; env: NodeJS.ProcessEnv; secrets: Secrets }) {
    this.#file = credentialsFile(home)
    this.#env = env
    this.#secrets = secrets
  }

  /** Every key, used or not, so that none of them can show in any output. */
  maskAll(entries: Iterable<ConnectionConfig>): void {
    for (const variable of new Set([...entries].flatMap(entry => entry.apiKeyEnv ?? []))) {
      const value = this.#inEnvironment(variable)
      if (value) this.#secrets.add({ variable, value })
    }
    try {
      this.#readAll()
    } catch {
      // Whatever needs a key reports a damaged file. Commands that need none must still start.
    }
  }

  mask(value: string): string {
    if (!this.#masked.has(value)) this.#secrets.add({ value })
    this.#masked.add(value)
    return value
  }

  source(id: string, { apiKeyEnv, keyOptional }: ConnectionConfig): ConnectionSummary['key'] {
    const stored = this.#readAll().get(id)
    if (stored?.apiKey) return 'stored'
    if (stored?.keychain) return 'keychain'
    if (this.#inEnvironment(apiKeyEnv)) return 'environment'
    return apiKeyEnv && !keyOptional ? 'missing' : 'not-needed'
  }

  /** Throws if the key is missing or cannot be one. It leaves the keychain shut. */
  require(id: string, entry: ConnectionConfig): string | undefined {
    const stored = this.#readAll().get(id)
    if (stored?.apiKey) return checkKey(stored.apiKey, `The entry for ${id} in ${this.#file}`)
    const { apiKeyEnv, keyOptional } = entry
    if (stored?.keychain || !apiKeyEnv) return undefined
    const key = this.#inEnvironment(apiKeyEnv)
    if (key || keyOptional) return key && checkKey(key, apiKeyEnv)
    const message = `There is no API key for ${id}: run "dscode init", or set the environment variable ${apiKeyEnv}.`
    throw new DscodeError('MODEL_KEY', { message })
  }

  async get(id: string, entry: ConnectionConfig): Promise<string | undefined> {
    const key = this.require(id, entry)
    const account = key ? undefined : this.#readAll().get(id)?.keychain
    if (!account) return key
    const found = this.#fromKeychain.get(account) ?? (await (await import('./keychain.ts')).readKeychain(account, id))
    this.#fromKeychain.set(account, found)
    return checkKey(this.mask(found), `The keychain's entry for ${id}`)
  }

  fix(id: string, entry: ConnectionConfig): string {
    const isFromEnvironment = this.source(id, entry) === 'environment'
    return isFromEnvironment ? `check ${entry.apiKeyEnv}` : `store one with "dscode provider set ${id} --api-key"`
  }

  #inEnvironment(variable: string | undefined): string | undefined {
    return (variable && this.#env[variable]?.trim()) || undefined
  }

  #readAll(): Map<string, StoredKey> {
    const { connections } = parseCredentials(readTextIfPresent(this.#file) ?? '', this.#file)
    const all = new Map<string, StoredKey>()
    for (const [id, stored] of Object.entries(connections)) {
      const apiKey = asText(stored.apiKey).trim()
      all.set(id, { apiKey: apiKey && this.mask(apiKey), keychain: asText(stored.keychain) })
    }
    return all
  }
}
