import { mkdirSync, realpathSync } from 'node:fs'
import type { HostService } from '../../host/api.ts'
import { messageOf } from '../../lib/errors.ts'
import { warnOnce } from '../../lib/warn-once.ts'
import { readRegistry } from '../../rows/registry.ts'
import type { Contribution } from './api.ts'
import { inspect, offWarning } from './inspect.ts'
import { disabledByUser } from './overlays.ts'
import { dataFolder } from './places.ts'

export async function readContributions(host: HostService, off?: string[]): Promise<Contribution[]> {
  const warn = (text: string): void => warnOnce(host, text)
  const plugins = await readRegistry(host.home).catch(error => void warn(messageOf(error)))
  const disabled = off ?? (await disabledByUser(host.home))
  const contributions: Contribution[] = []
  for (const added of (plugins ?? []).filter(({ kind, enabled }) => enabled && kind !== 'dscode')) {
    if (disabled.includes(added.id)) continue
    const { info, contents } = await inspect(host.home, added)
    if (!contents || info.state !== 'enabled') {
      warn(String(offWarning(info)))
      continue
    }
    const { id, kind, path } = info
    const { skillFolders, mcpServers, warnings } = contents
    for (const text of warnings.filter(text => text.startsWith('Skipped'))) warn(`Plugin "${id}": ${text}`)
    const data = dataFolder(host.home, id)
    if (Object.keys(mcpServers).length > 0) mkdirSync(data, { recursive: true, mode: 0o700 })
    contributions.push({ id, root: realpathSync(path), data, kind, skillFolders, mcpServers })
  }
  return contributions
}
