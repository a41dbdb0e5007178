import { pluginOf, type Sources } from './sources.ts'

/** The plugins of each layer, lowest layer first. */
export type Layers = ReadonlyMap<string, string[]>

const HEADING_OR_ROW = /^\s*# Layer: (.+)|\bname: "?dscode:([\w-]+)/gm

/**
 * A row is in the layer of the last `# Layer: NAME` heading above it, and the manifest's headings give the order.
 * A plugin that only adds commands has no row, and is in the highest layer.
 */
export function layersOf(sources: Sources): Layers {
  const layers = new Map<string, string[]>()
  const overlays = new Set(['overlays/base.yml', ...[...sources.keys()].filter(file => file.startsWith('overlays/'))])
  for (const file of overlays) {
    let layer: string[] | undefined
    for (const [, heading, plugin] of (sources.get(file) ?? '').matchAll(HEADING_OR_ROW)) {
      if (heading && file === 'overlays/base.yml' && !layers.has(heading)) layers.set(heading, [])
      if (heading) layer = layers.get(heading)
      else if (plugin && !layer?.includes(plugin)) layer?.push(plugin)
    }
  }
  const listed = [...layers.values()].flat()
  const rowless = pluginsIn(sources).filter(name => !sources.has(`plugins/${name}/index.ts`) && !listed.includes(name))
  const highest = [...layers.values()].at(-1)
  highest?.push(...rowless)
  return layers
}

export function pluginsIn(sources: Sources): string[] {
  return [...new Set([...sources.keys()].flatMap(file => pluginOf(file) ?? []))]
}

/** 0 for the lowest layer. */
export function levelOf(layers: Layers, plugin: string): number {
  return [...layers.values()].findIndex(plugins => plugins.includes(plugin))
}

/** Each service that a plugin's row needs or uses, with the plugin that provides it. */
export function serviceUses(sources: Sources): { plugin: string; service: string; provider: string }[] {
  const plugins = pluginsIn(sources)
  function named(plugin: string, keys: string): string[] {
    const lists = sources.get(`plugins/${plugin}/index.ts`)?.matchAll(RegExp(`^ {2}(?:${keys}): \\[([^\\]]*)`, 'gm'))
    return [...(lists ?? [])].flatMap(([, list]) => list?.match(/\w+/g) ?? [])
  }
  const providers = new Map(plugins.flatMap(plugin => named(plugin, 'provides').map(service => [service, plugin])))
  return plugins.flatMap(plugin =>
    named(plugin, 'needs|uses').flatMap(service => {
      const provider = providers.get(service)
      return provider ? { plugin, service, provider } : []
    }),
  )
}
