import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { usageError } from '../../lib/errors.ts'
import { commandFile } from '../../lib/package-root.ts'
import { mergePatch } from '../../lib/records.ts'
import type { ModelChoice, ModelInfo } from '../../plugins/models/api.ts'
import { type ConnectionConfig, config } from '../../plugins/models/config.ts'
import { Connections, DEFAULT_ADAPTER } from '../../plugins/models/connections.ts'
import { Keys } from '../../plugins/models/keys.ts'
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
  const entry = connections.entry(choice.connection)
  const home = resolve(process.env.DSCODE_HOME || join(homedir(), '.dscode'))
  const keys = new Keys({ home, env: process.env, secrets: { add() {} } as unknown as Secrets })
  const key = await keys.get(choice.connection, entry)
  const baseUrl = new URL(connections.locate(choice.connection).baseUrl ?? '')
  return { choice, entry, baseUrl, info: connections.info(choice), key }
}

/** The same connection, led through the relay, with its key in a variable and a limit on each reply. */
export function relayedEntry(
  { entry, baseUrl, key }: Subject,
  { origin, keyVariable, replyTokens }: { origin: string; keyVariable: string; replyTokens: number },
): ConnectionConfig {
  const limits: Record<string, object> = {
    openai_compat: { body: { [String(entry.options?.maxTokensField ?? 'max_tokens')]: replyTokens } },
    openai_responses: { body: { max_output_tokens: replyTokens } },
    anthropic: { maxTokens: replyTokens },
  }
  const options = limits[entry.adapter ?? DEFAULT_ADAPTER]
  if (!options) throw usageError(`test:live cannot read the wire of the adapter "${entry.adapter}".`)
  return mergePatch(entry, { baseUrl: origin + baseUrl.pathname, apiKeyEnv: keyVariable, keyOptional: !key, options })
}
