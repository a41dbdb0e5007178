import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { usageError } from '../../lib/errors.ts'
import { commandFile } from '../../lib/package-root.ts'
import { mergePatch } from '../../lib/records.ts'
import { Registry } from '../../lib/registry.ts'
import type { ModelChoice, ModelInfo } from '../../plugins/models/api.ts'
import { dialectOf } from '../../plugins/models/chat/dialects.ts'
import { config } from '../../plugins/models/config.ts'
import type { ConnectionConfig } from '../../plugins/models/connection-config.ts'
import { Connections, DEFAULT_ADAPTER } from '../../plugins/models/connections.ts'
import { Keys } from '../../plugins/models/keys.ts'
import { Router } from '../../plugins/models/router.ts'
import type { Secrets } from '../../plugins/secrets/api.ts'

/** The connection under test, as the user has set it up. */
export interface Subject {
  choice: ModelChoice
  entry: ConnectionConfig
  baseUrl: URL
  info: ModelInfo
  key: string | undefined
}

export async function findSubject(model: string): Promise<Subject> {
  const asked = spawnSync(process.execPath, [commandFile, 'config', 'get', 'models', '--json'], { encoding: 'utf8' })
  if (asked.status !== 0) throw usageError(`Cannot read your config: ${asked.stderr || asked.stdout}`)
  const connections = new Connections(config.parse(JSON.parse(asked.stdout).value), process.env)
  const choice = connections.choose(model.includes('/') ? { model } : { connection: model })
  const { adapter, provider, baseUrl = '' } = connections.locate(choice.connection)
  // Behind the relay, its address no longer says whose server it is.
  const entry = { ...connections.entry(choice.connection), adapter, ...(provider && { template: provider }) }
  const home = resolve(process.env.DSCODE_HOME || join(homedir(), '.dscode'))
  const keys = new Keys({ home, env: process.env, secrets: { add() {} } as unknown as Secrets })
  const key = await keys.get(choice.connection, entry)
  const router = new Router({ home, connections, keys, adapters: new Registry('model adapter') })
  return { choice, entry, baseUrl: new URL(baseUrl), info: router.info(choice), key }
}

/** The same connection, led through the relay, with its key in a variable and a limit on each reply. */
export function relayedEntry(
  { choice, entry, baseUrl, key }: Subject,
  { origin, keyVariable, replyTokens }: { origin: string; keyVariable: string; replyTokens: number },
): ConnectionConfig {
  const { maxTokensField = 'max_tokens' } = { ...dialectOf(entry.template, choice.model).options, ...entry.options }
  const limits: Record<string, object> = {
    openai_compat: { body: { [String(maxTokensField)]: replyTokens } },
    openai_responses: { body: { max_output_tokens: replyTokens } },
    anthropic: { maxTokens: replyTokens },
  }
  const options = limits[entry.adapter ?? DEFAULT_ADAPTER]
  if (!options) throw usageError(`test:live cannot read the wire of the adapter "${entry.adapter}".`)
  return mergePatch(entry, { baseUrl: origin + baseUrl.pathname, apiKeyEnv: keyVariable, keyOptional: !key, options })
}
