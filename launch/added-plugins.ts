import { resolve } from 'node:path'
import { compose } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { Overlay } from '../host/overlay.ts'
import { messageOf } from '../lib/errors.ts'
import { addedEntry, addedPlugins } from '../rows/added-overlay.ts'
import { only, takenIds } from '../rows/overlays.ts'

/**
 * Lays the added plugins between the built-in overlays and the rest, which can then configure them. One that is disabled,
 * changed or broken is turned off above them all, so that no overlay can start it.
 */
export async function withAddedPlugins(host: Host, builtIn: Overlay[], rest: Overlay[]): Promise<Overlay[]> {
  const { home } = host
  const plugins = await addedPlugins(home).catch(error => void host.warn(messageOf(error)))
  if (!plugins || plugins.length === 0) return [...builtIn, ...rest]
  const { inspect, offWarning } = await import('../plugins/packages/inspect.ts')
  const { disabledBy } = await import('../plugins/packages/overlays.ts')
  const taken = takenIds([...builtIn, ...rest])
  const [packages] = compose(only([...builtIn, ...rest], id => id === 'packages'))
  const rows: Overlay = []
  // A package of skills and servers has no module to start, so the row that reads it is told what the overlays say.
  const disabled = disabledBy(rest).filter(id => !taken.has(id))
  const off: Overlay = packages ? [addedEntry(home, { id: 'packages', config: { off: disabled } })] : []
  for (const added of plugins.filter(({ kind }) => kind === 'dscode')) {
    const { id, path, enabled } = added
    if (taken.has(id)) {
      if (enabled) host.warn(`The added plugin "${id}" is off, since an overlay inserts a row with the same id.`)
      continue
    }
    rows.push(addedEntry(home, { id, name: resolve(home, path), optional: true }))
    const info = enabled && !packages?.disabled ? (await inspect(home, added)).info : undefined
    if (info?.state !== 'enabled') off.push(addedEntry(home, { id, disabled: true }))
    const warning = info && offWarning(info)
    if (warning) host.warn(warning)
  }
  return [...builtIn, rows, ...rest, off]
}
