import { existsSync, readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import { codexHome } from '../../lib/claude-places.ts'
import { DscodeError } from '../../lib/errors.ts'
import { isFolder } from '../../lib/peek.ts'
import { recordAt } from '../../lib/records.ts'
import { readText, readTextIfPresent } from '../../lib/text-file.ts'
import { type Connection, connectionItem, textAt } from './connections.ts'
import type { Context } from './dependencies.ts'
import { readJson, type Table } from './files.ts'
import { findHooks, hooksPath } from './hooks.ts'
import type { Findings } from './item.ts'
import { readPrefixRules } from './prefix-rules.ts'
import { ruleItem } from './rules.ts'
import { findServers } from './servers.ts'

const PROFILE_ENDING = '.config.toml'
const CHOICE = ['model', 'model_provider']
const PROVIDER_FIELDS = ['name', 'base_url', 'wire_api', 'env_key', 'env_key_instructions', 'experimental_bearer_token']
/** Codex's own providers, and the templates that stand for them. */
const BUILT_IN = ['openai', 'ollama', 'lmstudio']

export function readCodex(context: Context, findings: Findings): void {
  const home = codexHome()
  const source = join(home, 'config.toml')
  const config = findings.attempt(() => readToml(source)) ?? {}
  findServers(context, findings, { source, servers: recordAt(config, 'mcp_servers') })
  readHooks(context, findings, config)
  for (const file of filesIn(join(home, 'rules'), '.rules')) {
    const { rules = [], unused = [] } = findings.attempt(() => readPrefixRules(readText(file))) ?? {}
    for (const rule of rules) findings.add(ruleItem(context, { source: file, ...rule }))
    for (const what of unused) findings.skip(file, what)
  }
  readModels(context, findings, config)
  const used = [...CHOICE, 'mcp_servers', 'hooks', 'model_providers', 'openai_base_url', 'profile', 'profiles']
  findings.skipOthers(source, { record: config, used })
  if (existsSync(join(home, 'auth.json'))) findings.skip(join(home, 'auth.json'), 'your login to Codex')
}

function readHooks(context: Context, findings: Findings, config: Table): void {
  const [source, file] = [join(codexHome(), 'config.toml'), join(codexHome(), 'hooks.json')]
  const { state, ...table } = recordAt(config, 'hooks')
  if (state) findings.skip(source, 'hooks.state: every hook is offered, whether or not Codex has it switched on')
  findHooks(context, findings, { source, table })
  const json = findings.attempt(() => readJson(file)) ?? {}
  findHooks(context, findings, { source: file, table: recordAt(json, ...hooksPath(json)) })
}

/** A connection for each provider, and one more for each profile that chooses a model. */
function readModels(context: Context, findings: Findings, config: Table): void {
  const source = join(codexHome(), 'config.toml')
  const profiles = [
    ...Object.keys(recordAt(config, 'profiles')).map(name => ({
      source,
      name,
      own: recordAt(config, 'profiles', name),
    })),
    ...filesIn(codexHome(), PROFILE_ENDING).map(file => ({
      source: file,
      name: basename(file, PROFILE_ENDING),
      own: findings.attempt(() => readToml(file)) ?? {},
    })),
  ]
  const add = (place: { source: string; name: string }, provider: string, settings: Table): void => {
    const connection = connectionOf(provider, settings)
    const id = `codex-${place.name.replace(/[^\w.-]+/g, '-')}`
    if (connection) findings.add(connectionItem(context, { source: place.source, id, ...connection }))
    else findings.skip(place.source, `the provider ${provider}: it has no base_url`)
  }
  const providers = new Set(Object.keys(recordAt(config, 'model_providers')))
  if ([...CHOICE, 'openai_base_url'].some(key => key in config)) providers.add(providerOf(config))
  for (const name of providers) {
    add({ source, name }, name, config)
    const record = recordAt(config, 'model_providers', name)
    findings.skipOthers(source, { record, used: PROVIDER_FIELDS, under: `the provider ${name}` })
  }
  for (const { source, name, own } of profiles) {
    const model_providers = { ...recordAt(config, 'model_providers'), ...recordAt(own, 'model_providers') }
    const settings = { ...config, ...own, model_providers }
    const place = { source, name: providers.has(name) ? `${name}-profile` : name }
    if (CHOICE.some(key => key in own)) add(place, providerOf(settings), settings)
    findings.skipOthers(source, { record: own, used: [...CHOICE, 'model_providers'], under: `the profile ${name}` })
  }
}

function providerOf(settings: Table): string {
  return textAt(settings, 'model_provider') ?? 'openai'
}

function connectionOf(name: string, settings: Table): Pick<Connection, 'fields' | 'apiKey'> | undefined {
  const provider = recordAt(settings, 'model_providers', name)
  const model = providerOf(settings) === name ? textAt(settings, 'model') : undefined
  const baseUrl = textAt(provider, 'base_url')
  if (!baseUrl) {
    const moved = name === 'openai' ? textAt(settings, 'openai_base_url') : undefined
    return BUILT_IN.includes(name) ? { fields: { template: name, baseUrl: moved, model } } : undefined
  }
  const apiKey = textAt(provider, 'experimental_bearer_token')
  const ownVariable = apiKey && `CODEX_${name.toUpperCase().replace(/\W/g, '_')}_API_KEY`
  const adapter = provider.wire_api === 'chat' ? 'openai_compat' : 'openai_responses'
  return { fields: { adapter, baseUrl, model, apiKeyEnv: textAt(provider, 'env_key') ?? ownVariable }, apiKey }
}

function filesIn(folder: string, ending: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder).sort() : []
  return names.filter(name => name.endsWith(ending)).map(name => join(folder, name))
}

function readToml(file: string): Table {
  try {
    return parse(readTextIfPresent(file) ?? '')
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the library's message quotes the lines around it, which may hold a key.
    const message = `${file}:${error.line}: ${error.message.split('\n')[0]}.`
    throw new DscodeError('TOML_INVALID', { message, hint: 'Correct that line.' })
  }
}
