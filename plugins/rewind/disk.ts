import { accessSync, constants, lstatSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { childrenOf, entryAt } from '../../lib/entries.ts'
import { onDisk } from '../../lib/file-names.ts'

/** A path and each folder above it, the deepest first. */
export function lineage(path: string): string[] {
  const parent = dirname(path)
  return parent === path || parent === '.' ? [path] : [path, ...lineage(parent)]
}

/** Undefined where there is no file, and infinite for one that cannot be copied. */
export function sizeOf(file: string): number | undefined {
  try {
    const stats = lstatSync(onDisk(file), { throwIfNoEntry: false })
    if (!stats || stats.isDirectory()) return undefined
    if (stats.isFile()) accessSync(onDisk(file), constants.R_OK)
    return stats.isFile() || stats.isSymbolicLink() ? stats.size : Number.POSITIVE_INFINITY
  } catch {
    return Number.POSITIVE_INFINITY
  }
}

/** Tells whether only real folders lead to a path. What lies behind a link is not the workspace's. */
export function folderCheck(root: string): (path: string) => boolean {
  const answers = new Map([['.', true]])
  return function liesInFolders(path): boolean {
    const folder = dirname(path)
    const answer =
      answers.get(folder) ?? (liesInFolders(folder) && entryAt(onDisk(join(root, folder)))?.isDirectory() === true)
    answers.set(folder, answer)
    return answer
  }
}

/** The folders whose files a snapshot covers. Each is read only after it has been given. */
export function* foldersOf(root: string, leftOut: string[]): Iterable<string> {
  const skipped = new Set(leftOut.map(path => `${root}/${path}`))
  const folders = [root]
  for (const folder of folders) {
    yield folder
    for (const child of childrenOf(folder)) {
      const path = `${folder}/${child.name}`
      if (child.isDirectory() && child.name !== '.git' && !skipped.has(path)) folders.push(path)
    }
  }
}
