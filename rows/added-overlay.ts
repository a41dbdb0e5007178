import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Entry, Overlay } from '../host/overlay.ts'
import type { Added } from './registry.ts'
import { registryFile } from './registry-file.ts'

export async function addedPlugins(home: string): Promise<Added[]> {
  if (!existsSync(registryFile(home))) return []
  const { readRegistry } = await import('./registry.ts')
  return readRegistry(home)
}

export function addedEntry(home: string, fields: Entry['fields']): Entry {
  const source = registryFile(home)
  const wayToDisable = `run "dscode plugin disable ${fields.id}"`
  return { inserts: fields.name !== undefined, fields, source, wayToDisable, folder: home, locate: () => source }
}

/** The row of each added code plugin whose id is not `taken`. Files are not checked, so no Host may start from this. */
export async function addedOverlay(home: string, taken: ReadonlySet<string>): Promise<Overlay> {
  return (await addedPlugins(home))
    .filter(({ id, kind }) => kind === 'dscode' && !taken.has(id))
    .map(({ id, path, enabled }) =>
      addedEntry(home, { id, name: resolve(home, path), optional: true, ...(!enabled && { disabled: true }) }),
    )
}

/** The ids that an overlay may configure although this Host may lack them. Undefined if they cannot be known. */
export function addedIds(home: string): Promise<string[] | undefined> {
  return addedPlugins(home).then(
    plugins => plugins.map(({ id }) => id),
    () => undefined,
  )
}
