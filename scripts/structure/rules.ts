import { type Layers, layersOf, levelOf, pluginsIn, serviceUses } from './layers.ts'
import { type Import, importsIn, pluginOf, type Sources } from './sources.ts'

export const API = 'plugins/*/api.ts'
/** Each imports only from the groups before its own. */
export const ORDER = [['lib'], ['host'], ['rows'], [API], ['kit', 'client'], ['plugins'], ['launch'], ['cli'], ['sdk']]

const CREATES = /\bCREATE (?:VIRTUAL )?(?:TABLE|VIEW) (?:IF NOT EXISTS )?(\w+)/g
// Not REFERENCES: a foreign key is how a plugin's rows go when their session is deleted.
const TOUCHES = /\b(?:FROM|JOIN|INTO|UPDATE|TABLE|ON)\s+(\w+)/g

/** One line for each broken rule. */
export function faultsIn(sources: Sources): string[] {
  const layers = layersOf(sources)
  const imports = importsIn(sources)
  return [
    ...misplacedPlugins(sources, layers),
    ...imports.flatMap(edge => {
      const fault = importFault(edge, layers)
      return fault ? `${edge.file} imports ${edge.target}: ${fault}` : []
    }),
    ...cyclesIn(imports).map(cycle => `Import cycle: ${cycle.join(' -> ')}`),
    ...serviceUses(sources)
      .filter(({ plugin, provider }) => isHigher(layers, provider, plugin))
      .map(({ plugin, service }) => `${plugin} depends on ${service}, a service of a higher layer`),
    ...foreignSql(sources),
  ]
}

export function folderOf(file: string): string {
  return /^plugins\/[^/]+\/api\.ts$/.test(file) ? API : (file.split('/')[0] ?? file)
}

function rankOf(file: string): number {
  const rank = ORDER.findIndex(group => group.includes(folderOf(file)))
  return rank < 0 ? ORDER.length : rank
}

function isHigher(layers: Layers, plugin: string, than: string): boolean {
  return levelOf(layers, than) >= 0 && levelOf(layers, plugin) > levelOf(layers, than)
}

function misplacedPlugins(sources: Sources, layers: Layers): string[] {
  const listed = [...layers.values()].flat()
  return pluginsIn(sources)
    .filter(plugin => listed.filter(name => name === plugin).length !== 1)
    .map(plugin => `${plugin} must be in one layer: put its row under a "# Layer:" heading that the manifest has`)
}

function importFault({ file, target, typesOnly }: Import, layers: Layers): string | undefined {
  const [plugin, other] = [pluginOf(file), pluginOf(target)]
  if (target === 'package.json') return undefined
  if (rankOf(target) > rankOf(file)) return `${folderOf(target)} comes after ${folderOf(file)}`
  if (!other || other === plugin) return undefined
  if (!plugin) return rankOf(file) < rankOf('plugins/') && !typesOnly ? 'only types may be taken from it' : undefined
  if (!typesOnly || folderOf(target) !== API) return "a plugin takes only types from another's api.ts"
  return isHigher(layers, other, plugin) ? 'that is a higher layer' : undefined
}

/** One cycle for each import that leads back to a file on the way to it. */
function cyclesIn(imports: Import[]): string[][] {
  const targets = new Map<string, Set<string>>()
  for (const { file, target } of imports) targets.set(file, (targets.get(file) ?? new Set<string>()).add(target))
  const done = new Set<string>()
  function visit(file: string, trail: string[]): string[][] {
    if (trail.includes(file)) return [[...trail.slice(trail.indexOf(file)), file]]
    if (done.has(file)) return []
    done.add(file)
    return [...(targets.get(file) ?? [])].flatMap(target => visit(target, [...trail, file]))
  }
  return [...targets.keys()].flatMap(file => visit(file, []))
}

function foreignSql(sources: Sources): string[] {
  const tablesIn = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = '']) => name)
  const owners = new Map(
    [...sources].flatMap(([file, text]) => tablesIn(text, CREATES).map(table => [table, pluginOf(file)] as const)),
  )
  return [...sources].flatMap(([file, text]) =>
    [...new Set(tablesIn(text, TOUCHES))]
      .filter(table => owners.has(table) && owners.get(table) !== pluginOf(file))
      .map(table => `${file} has SQL on ${table}, a table of ${owners.get(table)}`),
  )
}
