import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Entry, type Overlay, parseOverlay } from '../host/overlay.ts'
import { packageRoot } from '../lib/package-root.ts'
import { readText, readTextIfPresent } from '../lib/text-file.ts'
import { insertedIds, takenIds } from './overlays.ts'

/** Each overlay as the build read it, by name. Parsing YAML would take a tenth of a short run. */
export type ParsedOverlays = Record<string, { text: string; entries: ParsedEntry[] }>
type ParsedEntry = Pick<Entry, 'inserts' | 'fields'> & { line: number }

export const OVERLAYS = join(packageRoot, 'overlays')
export const PARSED_OVERLAYS = join(packageRoot, 'dist/overlays.json')

let parsed: ParsedOverlays | undefined

export async function builtInOverlay(name: string): Promise<Overlay> {
  const file = join(OVERLAYS, name)
  const text = readText(file)
  parsed ??= JSON.parse(readTextIfPresent(PARSED_OVERLAYS) ?? '{}') as ParsedOverlays
  const known = parsed[name]
  if (known?.text !== text) return parseOverlay({ file, text })
  return known.entries.map(({ line, ...entry }) => ({
    ...entry,
    source: file,
    folder: dirname(file),
    locate: () => `${file}:${line}`,
  }))
}

export function builtInOverlays(): string[] {
  return [...new Set(['base.yml', ...readdirSync(OVERLAYS).filter(name => name.endsWith('.yml'))])]
}

/** Inserts every built-in row once, whichever command's overlay it belongs to. */
export async function builtInRows(): Promise<Overlay> {
  const overlays = await Promise.all(builtInOverlays().map(builtInOverlay))
  const insertions = overlays.flat().filter(({ inserts }) => inserts)
  return insertions.filter(entry => entry === insertions.find(({ fields }) => fields.id === entry.fields.id))
}

/** The built-in ids that a plugin cannot have. */
export async function reservedIds(): Promise<Set<string>> {
  return takenIds([await builtInRows()])
}

export async function builtInIds(): Promise<Set<string>> {
  return insertedIds([await builtInRows()])
}
