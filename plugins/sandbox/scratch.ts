import { chmodSync, existsSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { childrenOf } from '../../lib/entries.ts'
import { trySignal } from '../../lib/process-tree.ts'
import { machineName } from './folders.ts'

/** Makes the folder that `scratchFolder` names, with its `tmp`. Those of Hosts that have died go now. */
export function createScratch(folder: string): void {
  if (existsSync(folder)) return
  const machine = machineName()
  for (const { name } of childrenOf(dirname(folder))) {
    const [where, pid] = name.split('-')
    if (where === machine && !trySignal(Number(pid), 0)) removeScratch(join(dirname(folder), name))
  }
  mkdirSync(join(folder, 'tmp'), { recursive: true, mode: 0o700 })
}

export function removeScratch(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true })
  try {
    try {
      remove()
    } catch {
      unlock(folder)
      remove()
    }
  } catch {
    // The next session tries again.
  }
}

/** Go, for one, leaves read-only folders. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700)
  for (const child of childrenOf(folder)) if (child.isDirectory()) unlock(join(folder, child.name))
}
