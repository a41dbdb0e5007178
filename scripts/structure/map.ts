import { layersOf, levelOf, serviceUses } from './layers.ts'
import { API, folderOf, ORDER } from './rules.ts'
import { importsIn, pluginOf, type Sources } from './sources.ts'

const GENERATED = /(?<=<!-- Written by `npm run structure`\. -->\n).*(?=<!-- End of the written part\. -->)/s

type Edge = [from: string, to: string]

/** The page, with the table of layers and the map between its markers. */
export function withMap(page: string, sources: Sources): string {
  if (!GENERATED.test(page)) throw new Error('The page has lost the two comments that mark the place of the map.')
  return page.replace(GENERATED, () => ['', ...table(sources), '', ...diagram(sources), '', ''].join('\n'))
}

function table(sources: Sources): string[] {
  const rows = [...layersOf(sources)].map(([name, plugins]) => `| ${name} | \`${plugins.join('`, `')}\` |`)
  return ['| Layer | Plugins |', '| --- | --- |', ...rows]
}

function diagram(sources: Sources): string[] {
  const layers = layersOf(sources)
  const names = [...layers.keys()]
  const layerOf = (plugin = ''): string => names[levelOf(layers, plugin)] ?? ''
  const imports = importsIn(sources)
  const present = new Set([...sources.keys()].map(folderOf))
  const folders = ORDER.flat().filter(folder => present.has(folder))
  const betweenFolders = imports.map(({ file, target }): Edge => [folderOf(file), folderOf(target)])
  const betweenLayers = [
    ...imports.map(({ file, target }): Edge => [layerOf(pluginOf(file)), layerOf(pluginOf(target))]),
    ...serviceUses(sources).map(({ plugin, provider }): Edge => [layerOf(plugin), layerOf(provider)]),
  ]
  return [
    '```mermaid',
    'flowchart TD',
    ...folders.filter(name => name !== 'plugins').map(name => `  ${idOf(name)}["${name === API ? name : `${name}/`}"]`),
    '  subgraph plugins["plugins/"]',
    ...names.map(name => `    ${idOf(name)}["${name}"]`),
    ...arrows(names, betweenLayers).map(line => `    ${line}`),
    '  end',
    ...arrows(folders, betweenFolders).map(line => `  ${line}`),
    '```',
  ]
}

const idOf = (name: string): string => (name === API ? 'api' : name.replace(/\W/g, ''))

/** Leaves out an arrow that a chain of others implies. */
function arrows(nodes: string[], edges: Edge[]): string[] {
  const below = (node: string): string[] =>
    nodes.slice(0, nodes.indexOf(node)).filter(other => edges.some(([from, to]) => from === node && to === other))
  const reaches = (from: string, to: string): boolean => below(from).some(next => next === to || reaches(next, to))
  return nodes.toReversed().flatMap(from =>
    below(from)
      .filter(to => !below(from).some(next => reaches(next, to)))
      .map(to => `${idOf(from)} --> ${idOf(to)}`),
  )
}
