import { type Loaded, rowError } from './load.ts'

/** Providers come before the plugins that need or use them. Otherwise the rows keep their order. */
export function inDependencyOrder(plugins: Loaded[]): Loaded[] {
  const providers = providersOf(plugins)
  const ordered = new Set<Loaded>()

  function visit(loaded: Loaded, trail: Loaded[]): void {
    if (ordered.has(loaded)) return
    if (trail.includes(loaded)) {
      const cycle = [...trail.slice(trail.indexOf(loaded)), loaded].map(({ row }) => row.id).join(' → ')
      throw rowError(loaded.row, `is part of a cycle: ${cycle}. Remove one of these from "needs" or "uses".`)
    }
    for (const service of [...(loaded.plugin.needs ?? []), ...(loaded.plugin.uses ?? [])]) {
      const provider = providers.get(service)
      if (provider) visit(provider, [...trail, loaded])
    }
    ordered.add(loaded)
  }

  for (const loaded of plugins) visit(loaded, [])
  return [...ordered]
}

/** If two rows provide a service, the first counts here and the second fails when its turn comes. */
function providersOf(plugins: Loaded[]): Map<string, Loaded> {
  const offers = plugins.flatMap(loaded => (loaded.plugin.provides ?? []).map(service => [service, loaded] as const))
  return new Map(offers.reverse())
}
