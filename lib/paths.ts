import { relative, sep } from 'node:path'
import { isInside, userHome } from './real-path.ts'

/** A path as its user would write it. */
export function shortPath(path: string, workspace: string): string {
  if (isInside(workspace, path)) return relative(workspace, path) || '.'
  return isInside(userHome(), path) ? `~/${relative(userHome(), path)}` : path
}

/** Fills in a leading `~`, as a shell would. */
export function expandHome(path: string): string {
  return path === '~' || path.startsWith('~/') ? userHome() + path.slice(1) : path
}

/** A path that was dropped on a terminal, which quotes it or escapes its special characters. */
export function droppedPath(text: string): string {
  return /^(['"])(.*)\1$/s.exec(text)?.[2]?.replaceAll("'\\''", "'") ?? text.replace(/\\(.)/g, '$1')
}

/**
 * `join` for two parts that are normal already. A start looks in dozens of places, and normalising them all makes V8 set
 * up its optimising compiler, which takes longer than the looking.
 */
export function below(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name
}

export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&')
}
