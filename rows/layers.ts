import { readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parse as parseYaml } from 'yaml'
import { type Entry, type Layer, parseOverlay } from '../host/overlay.ts'
import { DscodeError, messageOf } from '../lib/errors.ts'
import { packageRoot } from '../lib/package-root.ts'
import { readText, readTextIfPresent } from '../lib/text-file.ts'

/** Config by row id. It wins over every overlay, and an undefined value leaves a key alone. */
export type RowConfigs = Record<string, Record<string, unknown>>

export function builtInLayer(name: string): Promise<Layer> {
  return patchLayer(join(packageRoot, 'overlays', name))
}

/** Inserts every built-in row once, whichever command's overlay it belongs to. */
export async function builtInRows(): Promise<Layer> {
  const names = readdirSync(join(packageRoot, 'overlays')).filter(name => name.endsWith('.yml'))
  const layers = await Promise.all([...new Set(['base.yml', ...names])].map(builtInLayer))
  const insertions = layers.flat().filter(({ inserts }) => inserts)
  return insertions.filter(entry => entry === insertions.find(({ fields }) => fields.id === entry.fields.id))
}

export async function builtInIds(): Promise<Set<string>> {
  return insertedIds([await builtInRows()])
}

export function insertedIds(layers: Layer[]): Set<string> {
  return new Set(layers.flat().flatMap(({ inserts, fields }) => (inserts ? fields.id : [])))
}

export function userLayer(home: string): Promise<Layer> {
  const file = join(home, 'config.yml')
  return parseOverlay({ file, text: readTextIfPresent(file) ?? '' })
}

export function patchLayer(path: string): Promise<Layer> {
  const file = resolve(path)
  return parseOverlay({ file, text: readText(file) })
}

function flagEntry(source: string, id: string, config: Record<string, unknown>): Entry {
  return { inserts: false, fields: { id, config }, source, folder: process.cwd(), locate: () => source }
}

export function flagLayer(rows: RowConfigs): Layer {
  return Object.entries(rows)
    .filter(([, config]) => Object.values(config).some(value => value !== undefined))
    .map(([id, config]) => flagEntry('command line', id, config))
}

/** `--set ROW.KEY=VALUE`. The key may be a dotted path, and the value is read as YAML. */
export function setLayer(assignments: readonly string[]): Layer {
  return assignments.map(assignment => {
    const [, id, path, text] = /^([^.=]+)\.([^=]+)=(.*)$/s.exec(assignment) ?? []
    if (id === undefined || path === undefined || text === undefined) {
      const hint = 'Write ROW.KEY=VALUE, as in --set shell.timeoutSeconds=600.'
      throw new DscodeError('USAGE', { message: `--set cannot read "${assignment}".`, hint })
    }
    const source = `--set ${id}.${path}`
    const config = path.split('.').reduceRight((value, key) => ({ [key]: value }), parseValue(source, text))
    return flagEntry(source, id, config as Record<string, unknown>)
  })
}

export function parseValue(source: string, text: string): unknown {
  // Ordinary text may hold ": " or " #", which YAML would take for a mapping or a comment.
  if (text === '' || (/\s|^[^\w"'[{.~+-]/.test(text) && !/^["'[{]/.test(text))) return text
  try {
    return parseYaml(text, { prettyErrors: false, logLevel: 'error' })
  } catch (cause) {
    const hint = 'Write a list as [a, b] and a mapping as {a: 1}, and put quotes around other text.'
    throw new DscodeError('USAGE', { message: `${source}: ${messageOf(cause)}.`, hint, cause })
  }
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
