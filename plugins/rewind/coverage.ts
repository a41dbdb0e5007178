import { realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { matchGlobs } from '../../lib/glob.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'

/** Tells whether a path of the workspace is hidden from the session. Such a file is never copied, shown or restored. */
export function hiddenFrom({ host, permissions }: Dependencies, session: Session): (path: string) => boolean {
  const policy = permissions?.paths(session)
  const home = realpathSync(host.home)
  const hidden = new Set([home, ...(policy?.hidden ?? [])])
  const readable = new Set([session.cwd, ...(policy?.readable ?? [])])
  const matches = matchGlobs(policy?.hiddenGlobs ?? [], { dot: true })
  const folders = new Map([['/', { isCovered: false, isDenied: false }]])
  /** The nearest of the hidden and readable places decides whether a path is covered. */
  function judge(path: string): { isCovered: boolean; isDenied: boolean } {
    const folder = dirname(path)
    const above = folders.get(folder) ?? judge(folder)
    folders.set(folder, above)
    return {
      isCovered: hidden.has(path) || (above.isCovered && !readable.has(path)),
      isDenied: above.isDenied || matches(path),
    }
  }
  return path => {
    const { isCovered, isDenied } = judge(join(session.cwd, path))
    return isCovered || isDenied
  }
}

export function writableFolders({ host, permissions }: Dependencies, session?: Session): string[] {
  return [host.workspace, ...(permissions?.paths(session).writable ?? [])]
}
