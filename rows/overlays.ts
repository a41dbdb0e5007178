import { join, resolve } from 'node:path'
import { type Entry, type Overlay, parseOverlay } from '../host/overlay.ts'
import { codeOf } from '../lib/errors.ts'
import { prepareHome } from '../lib/home.ts'
import { readText, readTextIfPresent } from '../lib/text-file.ts'

/** Config by row id. It wins over every overlay, and an undefined value leaves a key alone. */
export type RowConfigs = Record<string, Record<string, unknown>>

export function insertedIds(overlays: Overlay[]): Set<string> {
  return new Set(overlays.flat().flatMap(({ inserts, fields }) => (inserts ? fields.id : [])))
}

/** The ids that no later row can have. */
export function takenIds(overlays: Overlay[]): Set<string> {
  return insertedIds(overlays.map(overlay => overlay.filter(({ fields }) => !fields.fallback)))
}

export async function userOverlay(home: string): Promise<Overlay> {
  const file = join(home, 'config.yml')
  try {
    return await parseOverlay({ file, text: readTextIfPresent(file) ?? '' })
  } catch (error) {
    // A home that is closed to this user is not the file's fault.
    if (codeOf(error) === 'FILE_UNREADABLE') prepareHome(home)
    throw error
  }
}

export function patchOverlay(path: string): Promise<Overlay> {
  const file = resolve(path)
  return parseOverlay({ file, text: readText(file) })
}

export function flagEntry(source: string, id: string, config: Record<string, unknown>): Entry {
  return { inserts: false, fields: { id, config }, source, folder: process.cwd(), locate: () => source }
}

export function flagOverlay(rows: RowConfigs): Overlay {
  return Object.entries(rows)
    .filter(([, config]) => Object.values(config).some(value => value !== undefined))
    .map(([id, config]) => flagEntry('command line', id, config))
}

/** The part of each overlay that concerns some rows. */
export function only(overlays: Overlay[], isWanted: (id: string) => boolean): Overlay[] {
  return overlays.map(overlay => overlay.filter(({ fields }) => isWanted(fields.id)))
}

/** The same overlays with nothing in them that could load other code or take a built-in row away. */
export function configOnly(overlays: Overlay[]): Overlay[] {
  return overlays.map(overlay =>
    overlay
      .filter(({ inserts }) => !inserts)
      .map(entry => ({ ...entry, fields: { id: entry.fields.id, config: entry.fields.config } })),
  )
}
