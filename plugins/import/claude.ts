import { dirname } from 'node:path'
import { fromClaudeRule } from '../../lib/claude-rules.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import { asList, recordAt } from '../../lib/records.ts'
import { type Connection, connectionItem, textAt } from './connections.ts'
import type { Context } from './dependencies.ts'
import { claudeFiles, readJson, type Table } from './files.ts'
import { findHooks } from './hooks.ts'
import type { Findings } from './item.ts'
import { ruleItem } from './rules.ts'
import { findServers } from './servers.ts'

const MODEL_ALIAS = /^(default|best|opus|sonnet|haiku|opusplan)$/

export function readClaude(context: Context, findings: Findings): void {
  const { state, settings } = claudeFiles()
  findings.attempt(() => readState(context, findings, state))
  findings.attempt(() => readSettings(context, findings, settings))
}

/** Most of this file is Claude Code's own bookkeeping, which is nobody's setting. */
function readState(context: Context, findings: Findings, source: string): void {
  const state = readJson(source)
  findServers(context, findings, { source, servers: recordAt(state, 'mcpServers') })
  if (state.primaryApiKey || state.oauthAccount) findings.skip(source, 'your login to Claude Code')
  for (const folder of Object.keys(recordAt(state, 'projects'))) {
    const project = recordAt(state, 'projects', folder)
    findServers(context, findings, { source, servers: recordAt(project, 'mcpServers'), project: realOrGiven(folder) })
    for (const key of ['allowedTools', 'disabledMcpServers', 'disabledMcpjsonServers']) {
      if (asList(project[key]).length > 0) findings.skip(source, `of the project ${folder}: ${key}`)
    }
  }
}

function readSettings(context: Context, findings: Findings, source: string): void {
  const settings = readJson(source)
  if (settings.disableAllHooks === true) findings.skip(source, 'hooks: disableAllHooks has switched them off')
  else findHooks(context, findings, { source, table: recordAt(settings, 'hooks') })

  const permissions = recordAt(settings, 'permissions')
  for (const list of ['allow', 'ask'] as const) {
    for (const rule of [permissions[list] ?? []].flat().map(String)) {
      const translated = fromClaudeRule(rule, { root: dirname(source), tightens: list === 'ask' })
      if ('unused' in translated) findings.skip(source, `the ${list} rule ${rule}: ${translated.unused}`)
      else findings.add(ruleItem(context, { source, list, rules: translated.rules }))
    }
  }
  // Its deny rules are obeyed where they are.
  findings.skipOthers(source, { record: permissions, used: ['allow', 'ask', 'deny'], under: 'permissions' })

  const { connection, variables = [] } = connectionOf(settings, source) ?? {}
  if (connection) findings.add(connectionItem(context, connection))
  findings.skipOthers(source, { record: recordAt(settings, 'env'), used: variables, under: 'env' })
  const isModelUsed = connection?.fields.model && !variables.includes('ANTHROPIC_MODEL')
  const used = ['$schema', 'hooks', 'disableAllHooks', 'permissions', 'env', ...(isModelUsed ? ['model'] : [])]
  findings.skipOthers(source, { record: settings, used })
}

/** With the variables that it was made from. Undefined for a subscription, which only Claude Code can use. */
function connectionOf(settings: Table, source: string): { connection: Connection; variables: string[] } | undefined {
  const env = recordAt(settings, 'env')
  const baseUrl = textAt(env, 'ANTHROPIC_BASE_URL')
  const keyVariable = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'].find(name => textAt(env, name))
  if (!baseUrl && !keyVariable) return undefined
  // The suffix asks Claude Code for a long window, and is no part of the model's id.
  const plain = (name?: string): string | undefined => name?.replace(/\[1m\]$/i, '')
  const chosen = plain(textAt(env, 'ANTHROPIC_MODEL') ?? textAt(settings, 'model')) ?? 'sonnet'
  const aliasVariable = MODEL_ALIAS.test(chosen) ? `ANTHROPIC_DEFAULT_${chosen.toUpperCase()}_MODEL` : ''
  const model = aliasVariable ? plain(textAt(env, aliasVariable)) : chosen
  // The user's key for Anthropic itself must not go to another address unless Claude Code sent it there too.
  const apiKeyEnv = keyVariable ?? 'ANTHROPIC_AUTH_TOKEN'
  const fields = { ...(baseUrl ? { adapter: 'anthropic', baseUrl } : { template: 'anthropic' }), model, apiKeyEnv }
  const notes =
    apiKeyEnv === 'ANTHROPIC_AUTH_TOKEN' ? ['dscode sends the key as x-api-key, not as a bearer token.'] : []
  return {
    connection: { source, id: 'claude', fields, apiKey: textAt(env, apiKeyEnv), notes },
    variables: [
      'ANTHROPIC_BASE_URL',
      apiKeyEnv,
      aliasVariable,
      ...(textAt(env, 'ANTHROPIC_MODEL') ? ['ANTHROPIC_MODEL'] : []),
    ],
  }
}
