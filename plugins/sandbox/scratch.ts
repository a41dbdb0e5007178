import { chmodSync, mkdirSync, mkdtempSync, readlinkSync, rmSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { trySignal } from '../../lib/process-tree.ts'
import { realPath } from '../../lib/real-path.ts'
import { childrenOf } from './guard/tree-index.ts'

/** A new folder for one session's temporary files. Those of Hosts that have died go now. */
export function createScratch(home: string): string {
  const parent = join(realPath(home), 'cache/sandbox')
  mkdirSync(parent, { recursive: true, mode: 0o700 })
  const machine = machineName()
  for (const { name } of childrenOf(parent)) {
    const [where, pid] = name.split('-')
    if (where === machine && !trySignal(Number(pid), 0)) removeScratch(join(parent, name))
  }
  return mkdtempSync(join(parent, `${machine}-${process.pid}-`))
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

/** A process id means something only where it was given, and a home may be shared. */
export function machineName(): string {
  const namespace = process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid').replace(/\D/g, '') : ''
  return `${hostname().replace(/\W/g, '').slice(0, 16)}${namespace}`
}
