import { accessSync, constants, lstatSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** A path and each folder above it, the deepest first. */
export function lineage(path: string): string[] {
  const parent = dirname(path)
  return parent === path || parent === '.' ? [path] : [path, ...lineage(parent)]
}

/** Undefined where there is no file, and infinite for one that cannot be copied. */
export function sizeOf(file: string): number | undefined {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false })
    if (!stats || stats.isDirectory()) return undefined
    if (stats.isFile()) accessSync(file, constants.R_OK)
    return stats.isFile() || stats.isSymbolicLink() ? stats.size : Number.POSITIVE_INFINITY
  } catch {
    return Number.POSITIVE_INFINITY
  }
}

/** A link to a folder is no folder: what lies behind it is not the workspace's. */
export function folderCheck(root: string): (path: string) => boolean {
  const answers = new Map<string, boolean>()
  return path => {
    if (!answers.has(path)) answers.set(path, isRealFolder(join(root, path)))
    return answers.get(path) === true
  }
}

export function isRealFolder(path: string): boolean {
  try {
    return lstatSync(path).isDirectory()
  } catch {
    return false
  }
}
