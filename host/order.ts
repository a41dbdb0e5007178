import { type Loaded, rowError } from './load.ts'

/**
 * Providers come before the plugins that need or use them. Otherwise the rows keep their order. A cycle is broken by
 * leaving out an optional row in it, of which `onLeftOut` hears.
 */
export function inDependencyOrder(plugins: Loaded[], onLeftOut: (loaded: Loaded, error: Error) => void): Loaded[] {
  const providers = providersOf(plugins)
  const ordered = new Set<Loaded>()

  /** Returns the first cycle that it meets. */
  function visit(loaded: Loaded, trail: Loaded[]): Loaded[] | undefined {
    if (ordered.has(loaded)) return undefined
    if (trail.includes(loaded)) return [...trail.slice(trail.indexOf(loaded)), loaded]
    for (const service of [...(loaded.plugin.needs ?? []), ...(loaded.plugin.uses ?? [])]) {
      const provider = providers.get(service)
      const cycle = provider && visit(provider, [...trail, loaded])
      if (cycle) return cycle
    }
    ordered.add(loaded)
    return undefined
  }

  for (const loaded of plugins) {
    const cycle = visit(loaded, [])
    if (!cycle) continue
    const blamed = cycle.find(({ row }) => row.optional) ?? cycle[0] ?? loaded
    const ids = cycle.map(({ row }) => row.id).join(' → ')
    const error = rowError(blamed.row, `is part of a cycle: ${ids}. Remove one of these from "needs" or "uses".`)
    if (!blamed.row.optional) throw error
    onLeftOut(blamed, error)
    return inDependencyOrder(
      plugins.filter(other => other !== blamed),
      onLeftOut,
    )
  }
  return [...ordered]
}

/**
 * Leaves out each fallback row whose service another row provides. What has displaced a fallback row, by its id or its
 * service, shares only a name with it, so the built-in plugins that would use that service go without.
 */
export function withoutDisplaced(plugins: Loaded[]): Loaded[] {
  const provided = new Set(plugins.flatMap(({ row, plugin }) => (row.fallback ? [] : (plugin.provides ?? []))))
  const displaced = plugins.filter(
    ({ row, plugin }) => row.fallback && plugin.provides?.some(name => provided.has(name)),
  )
  const namesakes = [
    ...displaced.flatMap(({ plugin }) => plugin.provides ?? []),
    ...plugins.flatMap(({ row }) => (row.hasDisplaced ? row.id : [])),
  ]
  return plugins.flatMap(loaded => {
    const { row, plugin } = loaded
    if (displaced.includes(loaded)) return []
    if (namesakes.length === 0 || !row.name.startsWith('dscode:')) return loaded
    return { ...loaded, plugin: { ...plugin, uses: plugin.uses?.filter(name => !namesakes.includes(name)) } }
  })
}

/** If two rows provide a service, the first counts here and the second fails when its turn comes. */
function providersOf(plugins: Loaded[]): Map<string, Loaded> {
  const offers = plugins.flatMap(loaded => (loaded.plugin.provides ?? []).map(service => [service, loaded] as const))
  return new Map(offers.reverse())
}
