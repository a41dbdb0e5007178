import { realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { matchGlobs } from '../../lib/glob.ts'
import type { PathPolicy } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'

export type Coverage = Pick<PathPolicy, 'hidden' | 'hiddenGlobs' | 'readable' | 'writable'>

/** A session that this Host does not run, and so has no policy for. */
export interface StoredSession extends Pick<Session, 'id' | 'cwd' | 'position'> {
  /** As its own Host saw it when its unfinished turn began. */
  coverage: Coverage | undefined
}

export function coverageOf({ permissions }: Dependencies, session?: Session | StoredSession): Coverage | undefined {
  if (session && 'coverage' in session) return session.coverage
  if (!permissions) return undefined
  const { hidden, hiddenGlobs, readable, writable } = permissions.paths(session)
  return { hidden, hiddenGlobs, readable, writable }
}

/** Tells whether a path of the workspace is hidden from the session. Such a file is never copied, shown or restored. */
export function hiddenFrom(deps: Dependencies, session: Session | StoredSession): (path: string) => boolean {
  const policy = coverageOf(deps, session)
  const home = realpathSync(deps.host.home)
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

export function writableFolders(deps: Dependencies, session?: Session | StoredSession): string[] {
  return [deps.host.workspace, ...(coverageOf(deps, session)?.writable ?? [])]
}
