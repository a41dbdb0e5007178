import { compose, type Row } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { Layer } from '../host/overlay.ts'
import { withoutAbsentRows } from './absent-rows.ts'
import { withAddedPlugins } from './added-plugins.ts'

/** The rows of a Host that runs everything: the built-in layers, then the added plugins, then the rest. */
export async function rowsOfWholeHost(host: Host, builtIn: Layer[], rest: Layer[]): Promise<Row[]> {
  return compose(await withoutAbsentRows(host.home, await withAddedPlugins(host, builtIn, rest)))
}
