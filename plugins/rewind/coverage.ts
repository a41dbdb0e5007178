import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import picomatch from 'picomatch'
import type { Session } from '../sessions/api.ts'
import { lineage } from './disk.ts'
import type { Parts } from './parts.ts'

/** Tells whether a path of the workspace is hidden from the session. Such a file is never copied, shown or restored. */
export function hiddenFrom({ host, permissions }: Parts, session: Session): (path: string) => boolean {
  const policy = permissions?.paths(session)
  const home = realpathSync(host.home)
  const hidden = new Set([home, ...(policy?.hidden ?? [])])
  const readable = new Set([session.cwd, ...(policy?.readable ?? [])])
  const isDenied = picomatch(policy?.hiddenGlobs ?? [], { dot: true })
  return path => {
    const places = lineage(join(session.cwd, path))
    const decisive = places.find(place => hidden.has(place) || readable.has(place))
    return hidden.has(decisive ?? '') || places.some(place => isDenied(place))
  }
}

export function writableFolders({ host, permissions }: Parts, session?: Session): string[] {
  return [host.workspace, ...(permissions?.paths(session).writable ?? [])]
}
