import type { Session } from '../sessions/api.ts'
import type { Parts } from './parts.ts'
import { PathMap } from './path-map.ts'
import { rulebooks } from './rulebook.ts'

export function hides(parts: Parts, { session, path }: { session: Session; path: string }): boolean {
  const { deny } = rulebooks(parts, { session, tool: 'read' })
  return new PathMap(parts.permissions.paths(session)).isHidden(path) || deny.forPath('read', path).length > 0
}
