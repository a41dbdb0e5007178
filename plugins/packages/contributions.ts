import { mkdirSync, realpathSync } from 'node:fs'
import type { HostService } from '../../host/api.ts'
import { messageOf } from '../../lib/errors.ts'
import { warnOnce } from '../../lib/warn-once.ts'
import { readRegistry } from '../../rows/registry.ts'
import type { Unused } from '../unused/api.ts'
import type { Contribution, PackageHooks } from './api.ts'
import { hooksOf } from './hooks.ts'
import { inspect, offWarning } from './inspect.ts'
import { disabledByUser } from './overlays.ts'
import { dataFolder } from './places.ts'

/** All that the enabled packages for other agents bring. */
export interface Brought {
  contributions: Contribution[]
  hooks: PackageHooks[]
}

export async function readBrought(host: HostService, off?: string[], unused?: Unused): Promise<Brought> {
  const warn = (text: string): void => warnOnce(host, text)
  const plugins = await readRegistry(host.home).catch(error => void warn(messageOf(error)))
  const disabled = off ?? (await disabledByUser(host.home))
  const { contributions, hooks }: Brought = { contributions: [], hooks: [] }
  for (const added of (plugins ?? []).filter(({ kind, enabled }) => enabled && kind !== 'dscode')) {
    if (disabled.includes(added.id)) continue
    const { info, contents } = await inspect(host.home, added)
    hooks.push(...hooksOf(host.home, added, info.state === 'enabled' ? contents : undefined))
    if (!contents || info.state !== 'enabled') {
      warn(String(offWarning(info)))
      continue
    }
    const { id, kind, path } = info
    const { skillFolders, mcpServers, commands, agents, warnings } = contents
    const waiting = info.hooks?.areOn === false ? [`its hooks, until you run "dscode plugin enable ${id}"`] : []
    unused?.note({ file: path, parts: [...waiting, ...(info.unused ?? [])] })
    for (const text of warnings.filter(text => text.startsWith('Skipped'))) warn(`Plugin "${id}": ${text}`)
    const data = dataFolder(host.home, id)
    if (Object.keys(mcpServers).length > 0) mkdirSync(data, { recursive: true, mode: 0o700 })
    contributions.push({ id, root: realpathSync(path), data, kind, skillFolders, mcpServers, commands, agents })
  }
  return { contributions, hooks }
}
