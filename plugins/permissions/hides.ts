import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { PathMap } from './path-map.ts'
import { rulebooks } from './rulebook.ts'

export function hiddenFrom(
  deps: Dependencies,
  session: Session,
  { isInstruction = false } = {},
): (path: string) => boolean {
  const { deny } = rulebooks(deps, { session, tool: 'read', withoutProjects: isInstruction })
  const map = new PathMap(deps.permissions.paths(session))
  return path => map.isHidden(path) || deny.forPath('read', path).length > 0
}
