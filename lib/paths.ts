import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { relative, sep } from 'node:path'

/** Whether `path` is `folder` or lies under it. Both are absolute, and links are not followed. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

export function userHome(): string {
  return existsSync(homedir()) ? realpathSync.native(homedir()) : homedir()
}

/** A path as its user would write it. */
export function shortPath(path: string, workspace: string): string {
  if (isInside(workspace, path)) return relative(workspace, path) || '.'
  return isInside(userHome(), path) ? `~/${relative(userHome(), path)}` : path
}
