import { oneLine } from '../../lib/terminal-text.ts'
import type { UnusedParts } from '../unused/api.ts'
import type { Dependencies } from './dependencies.ts'
import { readServers, type Servers } from './servers.ts'

/** The keys that mean nothing here, as `SERVER.KEY`, for each file that has any. */
export function unusedIn(servers: Servers['all']): UnusedParts[] {
  const byFile = new Map<string, string[]>()
  for (const server of servers) {
    if (!server.entry || !server.file || server.unusedKeys.length === 0) continue
    const parts = server.unusedKeys.map(key => oneLine(`${server.name}.${key}`, 200))
    byFile.set(server.file, [...(byFile.get(server.file) ?? []), ...parts])
  }
  return [...byFile].map(([file, parts]) => ({ file, parts }))
}

export async function readUnused(deps: Dependencies, options: { workspace: string }): Promise<UnusedParts[]> {
  return unusedIn((await readServers(deps, options)).all)
}
