import { chmodSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { childrenOf, entryAt } from './entries.ts'

/** Removes what a command has worked in. It follows no link. */
export function removeTree(path: string): void {
  const remove = (): void => rmSync(path, { recursive: true, force: true })
  try {
    remove()
  } catch {
    if (entryAt(path)?.isDirectory()) unlock(path)
    remove()
  }
}

/** Go, for one, leaves read-only folders. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700)
  for (const child of childrenOf(folder)) if (child.isDirectory()) unlock(join(folder, child.name))
}
