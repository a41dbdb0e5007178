import { DscodeError, messageOf } from '../lib/errors.ts'
import { isRecord } from '../lib/records.ts'
import { check, describeProblems, isSchema, type Schema } from '../lib/schema.ts'
import { entryThatSet, type Row } from './compose.ts'

/** A plugin as the Host sees it: services are only names here. */
export interface LoadedPlugin {
  needs?: readonly string[]
  uses?: readonly string[]
  provides?: readonly string[]
  config?: Schema
  setup(context: object, config: unknown): unknown
}

export interface Loaded {
  row: Row
  plugin: LoadedPlugin
  config: unknown
}

/** Imports a row's module. `folder` is where its name was written, and `onFile` hears where a third-party one lies. */
export type ModuleLoader = (module: { name: string; folder: string; onFile?(file: string): void }) => Promise<unknown>

export function rowError(row: Row, problem: string, cause?: unknown): DscodeError {
  const message = `${entryThatSet(row, ['name']).locate()}: plugin "${row.id}" (${row.name}) ${problem}`
  return new DscodeError('PLUGIN_FAILED', { message, cause })
}

export function failedTo(row: Row, stage: string, cause: unknown): DscodeError {
  const reason = messageOf(cause).replace(/\.$/, '')
  // dscode's own errors already carry their fix.
  const wayOut = entryThatSet(row, ['name']).wayToDisable ?? 'set "disabled: true" on its row'
  const fix = cause instanceof DscodeError ? '' : ` Mend it, or ${wayOut}.`
  return rowError(row, `failed to ${stage}: ${reason}.${fix}`, cause)
}

export async function load(row: Row, loadModule: ModuleLoader): Promise<Loaded> {
  let plugin: LoadedPlugin
  try {
    plugin = toPlugin(await loadModule({ name: row.name, folder: entryThatSet(row, ['name']).folder }))
  } catch (cause) {
    throw failedTo(row, 'load', cause)
  }
  return { row, plugin, config: plugin.config ? await checkConfig(row, plugin.config) : row.config }
}

function toPlugin(module: unknown): LoadedPlugin {
  let plugin = module
  // A module compiled to CommonJS has its default export one level further down.
  while (isRecord(plugin) && !plugin.setup && isRecord(plugin.default)) plugin = plugin.default
  if (!isRecord(plugin) || typeof plugin.setup !== 'function') {
    throw new Error('its default export must be an object with a setup function')
  }
  for (const key of ['needs', 'uses', 'provides']) {
    const names = plugin[key] ?? []
    if (!Array.isArray(names) || names.some(name => typeof name !== 'string')) {
      throw new Error(`"${key}" must be a list of service names`)
    }
  }
  if (plugin.config && !isSchema(Object(plugin.config))) throw new Error('"config" must be a zod schema')
  return plugin as unknown as LoadedPlugin
}

async function checkConfig(row: Row, schema: Schema): Promise<unknown> {
  const checked = await check(schema, row.config)
  if (!checked.problems) return checked.value
  const path = ['config', ...(checked.problems[0]?.path ?? [])]
  const keys = 'shape' in schema && isRecord(schema.shape) ? Object.keys(schema.shape) : undefined
  throw new DscodeError('ROW_CONFIG', {
    message: `${entryThatSet(row, path).locate(path)}: bad config for "${row.id}": ${describeProblems(checked.problems)}.`,
    hint: keys ? `Correct or remove it; this row takes ${keys.join(', ') || 'no config'}.` : 'Correct or remove it.',
  })
}
