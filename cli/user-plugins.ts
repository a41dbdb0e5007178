import { compose } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import { builtInLayer } from '../rows/built-in.ts'
import { userLayer } from '../rows/layers.ts'
import { withoutAbsentRows } from './absent-rows.ts'
import { withAddedPlugins } from './added-plugins.ts'

/** If the user has plugins of their own, starts them among the usual rows, any of which they may need. */
export async function startUserPlugins(host: Host): Promise<void> {
  const builtIn = [await builtInLayer('base.yml'), await builtInLayer('run.yml')]
  const layers = await withAddedPlugins(host, builtIn, [await userLayer(host.home)])
  const rows = compose(await withoutAbsentRows(host.home, layers))
  if (rows.some(({ name, disabled }) => !disabled && !name.startsWith('dscode:'))) await host.start(rows)
}
