import { followLinks, isInside, linkTarget, userHome } from '../../lib/real-path.ts'
import type { Rules } from './access.ts'
import type { PathView } from './api.ts'

/** The machine's own folders directly under /tmp that hold the home, or something that the rules name. */
export function realFoldersInTmp({ readable, writable, hidden }: Rules): string[] {
  const paths = [...readable, ...writable, ...hidden, userHome()]
  return [...new Set(paths.flatMap(path => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? []))]
}

/** Paths as commands see them, where `temporary` is mounted on /tmp. */
export function viewWithTmp(temporary: string, rules: Rules): PathView {
  const real = rules.writable.includes('/tmp') ? ['/tmp'] : realFoldersInTmp(rules)
  const isPrivate = (path: string): boolean => isInside('/tmp', path) && !real.some(folder => isInside(folder, path))
  const onDisk = (path: string): string => (isPrivate(path) ? temporary + path.slice('/tmp'.length) : path)
  const nameOf = (path: string): string => (isInside(temporary, path) ? `/tmp${path.slice(temporary.length)}` : path)
  return { realPath: path => onDisk(followLinks(nameOf(path), step => linkTarget(onDisk(step)))), nameOf }
}
