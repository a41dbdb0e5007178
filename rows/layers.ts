import { join, resolve } from 'node:path'
import { type Entry, type Layer, parseOverlay } from '../host/overlay.ts'
import { codeOf } from '../lib/errors.ts'
import { prepareHome } from '../lib/home.ts'
import { readText, readTextIfPresent } from '../lib/text-file.ts'

/** Config by row id. It wins over every overlay, and an undefined value leaves a key alone. */
export type RowConfigs = Record<string, Record<string, unknown>>

export function insertedIds(layers: Layer[]): Set<string> {
  return new Set(layers.flat().flatMap(({ inserts, fields }) => (inserts ? fields.id : [])))
}

/** The ids that no later row can have. */
export function takenIds(layers: Layer[]): Set<string> {
  return insertedIds(layers.map(layer => layer.filter(({ fields }) => !fields.fallback)))
}

export async function userLayer(home: string): Promise<Layer> {
  const file = join(home, 'config.yml')
  try {
    return await parseOverlay({ file, text: readTextIfPresent(file) ?? '' })
  } catch (error) {
    // A home that is closed to this user is not the file's fault.
    if (codeOf(error) === 'FILE_UNREADABLE') prepareHome(home)
    throw error
  }
}

export function patchLayer(path: string): Promise<Layer> {
  const file = resolve(path)
  return parseOverlay({ file, text: readText(file) })
}

export function flagEntry(source: string, id: string, config: Record<string, unknown>): Entry {
  return { inserts: false, fields: { id, config }, source, folder: process.cwd(), locate: () => source }
}

export function flagLayer(rows: RowConfigs): Layer {
  return Object.entries(rows)
    .filter(([, config]) => Object.values(config).some(value => value !== undefined))
    .map(([id, config]) => flagEntry('command line', id, config))
}

/** The part of each layer that concerns some rows. */
export function only(layers: Layer[], isWanted: (id: string) => boolean): Layer[] {
  return layers.map(layer => layer.filter(({ fields }) => isWanted(fields.id)))
}

/** The same layers with nothing in them that could load other code or take a built-in row away. */
export function configOnly(layers: Layer[]): Layer[] {
  return layers.map(layer =>
    layer
      .filter(({ inserts }) => !inserts)
      .map(entry => ({ ...entry, fields: { id: entry.fields.id, config: entry.fields.config } })),
  )
}
