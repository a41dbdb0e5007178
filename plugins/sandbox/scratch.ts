import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { childrenOf, entryAt } from '../../lib/entries.ts'
import { trySignal } from '../../lib/process-tree.ts'
import { removeTree } from '../../lib/remove-tree.ts'
import { firstFew } from '../../lib/words.ts'
import type { SessionLog } from '../sessions/api.ts'
import { cacheFolder, machineName, type Place, pendingFiles } from './folders.ts'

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

/** For whoever resumes the session: what its calls have named in /tmp, which is about to be deleted. */
export function describeLoss(folder: string, log: SessionLog): string | undefined {
  // The others are where a folder of the machine's own /tmp was mounted.
  const paths = childrenOf(join(folder, 'tmp')).flatMap(({ name }) => (entryAt(`/tmp/${name}`) ? [] : `/tmp/${name}`))
  if (paths.length === 0) return undefined
  const named = new Set<string>()
  for (const { data } of log.events({ types: ['tool.call'] })) {
    for (const [path] of JSON.stringify(data).matchAll(/\/tmp\/[\w.@+-]+/g)) named.add(path)
  }
  const lost = paths.filter(path => named.has(path))
  return lost.length > 0 ? `The session's /tmp was deleted when it closed, with ${firstFew(lost)}.` : undefined
}

/** What the home holds for a workspace: its package caches, and checks that wait for its next start. */
export function removeTraces(place: Place): void {
  for (const path of [cacheFolder(place), `${cacheFolder(place)}-pnpm`, ...pendingFiles(place)]) removeScratch(path)
}

export function removeScratch(folder: string): void {
  try {
    removeTree(folder)
  } catch {
    // The next session tries again.
  }
}
