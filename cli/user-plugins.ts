import type { Host } from '../host/host.ts'
import { builtInLayer } from '../rows/built-in.ts'
import { userLayer } from '../rows/layers.ts'
import { rowsOfWholeHost } from './whole-host.ts'

/** If the user has plugins of their own, starts them among the usual rows, any of which they may need. */
export async function startUserPlugins(host: Host): Promise<void> {
  const builtIn = [await builtInLayer('base.yml'), await builtInLayer('run.yml')]
  const rows = await rowsOfWholeHost(host, builtIn, [await userLayer(host.home)])
  if (rows.some(({ name, disabled }) => !disabled && !name.startsWith('dscode:'))) await host.start(rows)
}
