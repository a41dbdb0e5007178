// From the SDK's options to what a Host is started with.

import { resolve } from 'node:path'
import type { HostService } from '../host/api.ts'
import { type Overlay, parseOverlay } from '../host/overlay.ts'
import type { Composition } from '../launch/api.ts'
import { usageError } from '../lib/errors.ts'
import { realFolder } from '../lib/folder.ts'
import { isRecord } from '../lib/records.ts'
import type { SessionSettings } from '../plugins/sessions/api.ts'
import { builtInIds } from '../rows/built-in.ts'
import type { AgentOptions, PluginRow } from './agent-api.ts'

const OPTIONS: Record<keyof AgentOptions, string> = {
  cwd: 'string',
  home: 'string',
  trust: 'boolean',
  withoutProjectCode: 'boolean',
  patches: 'array',
  plugins: 'array',
  resume: 'string',
  settings: 'object',
  overrides: 'object',
  onApproval: 'function',
  onQuestion: 'function',
}

/** A program in plain JavaScript may pass anything, and a misspelt option must not be passed over. */
export function checkOptions(given: unknown, types: Record<string, string> = OPTIONS): void {
  if (!isRecord(given)) throw usageError('The options must be an object.', `It takes ${Object.keys(types).join(', ')}.`)
  for (const [name, value] of Object.entries(given)) {
    const type = Array.isArray(value) ? 'array' : typeof value
    if (!Object.hasOwn(types, name)) {
      throw usageError(`There is no option "${name}".`, `There are: ${Object.keys(types).join(', ')}.`)
    }
    if (value !== undefined && type !== types[name]) throw usageError(`"${name}" must be of type ${types[name]}.`)
  }
}

const SETTINGS: Record<keyof SessionSettings, true> = {
  addDirs: true,
  agent: true,
  allow: true,
  allowHosts: true,
  allowPrivateHosts: true,
  appendSystemPrompt: true,
  approveAll: true,
  ask: true,
  connection: true,
  context: true,
  deny: true,
  effort: true,
  fallback: true,
  maxCost: true,
  maxSteps: true,
  mcpServers: true,
  model: true,
  passEnv: true,
  permission: true,
  persona: true,
  plan: true,
  skills: true,
  tokenBudget: true,
  verify: true,
}

/** A misspelt `permission` would leave the agent more rights than were meant. But a plugin may have settings of its own. */
export function checkSettings(host: HostService, settings: object): void {
  const unknown = Object.keys(settings).find(key => !Object.hasOwn(SETTINGS, key))
  if (unknown === undefined) return
  const known = Object.keys(SETTINGS)
  const hasPlugins = host.rows.some(({ name }) => !name.startsWith('dscode:'))
  const message = `dscode has no setting "${unknown}".`
  if (!hasPlugins) throw usageError(message, `There are: ${known.join(', ')}.`)
  host.warn(`${message} It has an effect only if one of your plugins reads it.`)
}

export async function compositionOf(
  options: AgentOptions,
): Promise<{ composition: Composition; modules: Map<string, unknown> }> {
  const { cwd, trust, withoutProjectCode, resume, patches = [], plugins = [] } = options
  const folder = realFolder(cwd ?? '.', 'Give "cwd" a folder that exists.')
  const builtIn = await builtInIds()
  const rows = plugins.map((given, index) => {
    const row: PluginRow =
      isRecord(given) && 'plugin' in given ? (given as PluginRow) : ({ plugin: given } as PluginRow)
    const { name = '' } = row.plugin ?? {}
    const id = row.id ?? (/^[\w-]+$/.test(name) && !builtIn.has(name) ? name : `plugin-${index + 1}`)
    return { ...row, id, name: `object:${id}` }
  })
  const inserted: Overlay = rows.map(({ id, name, config }, index) => {
    const source = `plugins[${index}]`
    const wayToDisable = 'take it out of "plugins"'
    return { inserts: true, fields: { id, name, config }, source, folder, wayToDisable, locate: () => source }
  })
  const overlays = patches.map(async (patch, index) => {
    if (typeof patch === 'string') return resolve(patch)
    const entries = await parseOverlay({ file: `patches[${index}]`, text: JSON.stringify([patch]) })
    return entries.map(entry => ({ ...entry, folder, locate: () => entry.source }))
  })
  const composition: Composition = {
    folder,
    isChosen: cwd !== undefined,
    resume,
    trust,
    withoutProjectCode,
    commandOverlay: 'run.yml',
    patches: [inserted, ...(await Promise.all(overlays))],
    flags: withoutProjectCode ? ['--no-project-code=true'] : [],
  }
  return { composition, modules: new Map(rows.map(({ name, plugin }) => [name, plugin])) }
}
