import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { compose } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { Entry, Layer } from '../host/overlay.ts'
import { messageOf } from '../lib/errors.ts'
import { registryFile } from '../plugins/packages/places.ts'
import type { Added } from '../plugins/packages/registry.ts'
import { insertedIds, only } from './layers.ts'

async function addedPlugins(home: string): Promise<Added[]> {
  if (!existsSync(registryFile(home))) return []
  const { readRegistry } = await import('../plugins/packages/registry.ts')
  return readRegistry(home)
}

function entry(home: string, fields: Entry['fields']): Entry {
  const source = registryFile(home)
  const wayToDisable = `run "dscode plugin disable ${fields.id}"`
  return { inserts: fields.name !== undefined, fields, source, wayToDisable, folder: home, locate: () => source }
}

/** The row of each added code plugin whose id is not `taken`. Files are not checked, so no Host may start from this. */
export async function addedLayer(home: string, taken: ReadonlySet<string>): Promise<Layer> {
  return (await addedPlugins(home))
    .filter(({ id, kind }) => kind === 'dscode' && !taken.has(id))
    .map(({ id, path, enabled }) =>
      entry(home, { id, name: resolve(home, path), optional: true, ...(!enabled && { disabled: true }) }),
    )
}

/**
 * Lays the added plugins between the built-in layers and the rest, which can then configure them. One that is disabled,
 * changed or broken is turned off above them all, so that no overlay can start it.
 */
export async function withAddedPlugins(host: Host, builtIn: Layer[], rest: Layer[]): Promise<Layer[]> {
  const { home } = host
  const plugins = await addedPlugins(home).catch(error => void host.warn(messageOf(error)))
  if (!plugins || plugins.length === 0) return [...builtIn, ...rest]
  const { inspect, offWarning } = await import('../plugins/packages/inspect.ts')
  const { disabledBy } = await import('../plugins/packages/overlays.ts')
  const taken = insertedIds([...builtIn, ...rest])
  const [packages] = compose(only([...builtIn, ...rest], id => id === 'packages'))
  const rows: Layer = []
  // A package of skills and servers has no module to start, so the row that reads it is told what the overlays say.
  const disabled = disabledBy(rest).filter(id => !taken.has(id))
  const off: Layer = packages ? [entry(home, { id: 'packages', config: { off: disabled } })] : []
  for (const added of plugins.filter(({ kind }) => kind === 'dscode')) {
    const { id, path, enabled } = added
    if (taken.has(id)) {
      if (enabled) host.warn(`The added plugin "${id}" is off, since an overlay inserts a row with the same id.`)
      continue
    }
    rows.push(entry(home, { id, name: resolve(home, path), optional: true }))
    const info = enabled && !packages?.disabled ? (await inspect(home, added)).info : undefined
    if (info?.state !== 'enabled') off.push(entry(home, { id, disabled: true }))
    const warning = info && offWarning(info)
    if (warning) host.warn(warning)
  }
  return [...builtIn, rows, ...rest, off]
}

/** The ids that an overlay may configure although this Host may lack them. Undefined if they cannot be known. */
export function addedIds(home: string): Promise<string[] | undefined> {
  return addedPlugins(home).then(
    plugins => plugins.map(({ id }) => id),
    () => undefined,
  )
}
