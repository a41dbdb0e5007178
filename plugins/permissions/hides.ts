import type { Session } from '../sessions/api.ts'
import type { Parts } from './parts.ts'
import { PathMap } from './path-map.ts'
import { rulebooks } from './rulebook.ts'

export function hiddenFrom(parts: Parts, session: Session): (path: string) => boolean {
  const { deny } = rulebooks(parts, { session, tool: 'read' })
  const map = new PathMap(parts.permissions.paths(session))
  return path => map.isHidden(path) || deny.forPath('read', path).length > 0
}
