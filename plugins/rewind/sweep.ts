import { existsSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { childrenOf, entryAt } from '../../lib/entries.ts'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { DAY_MS } from '../../lib/time.ts'
import type { Dependencies } from './dependencies.ts'
import { pendingFile, repositoryOf, sharedIndex, snapshotsFolder } from './places.ts'
import { type Kept, keptIn, prune } from './prune.ts'
import { ageOf, agingFile, noteSweep } from './upkeep.ts'

/** A sweep that must make room goes this far below the limit, or the next turn would need another. */
const LOW_WATER = 0.8

/** Removes the snapshots of deleted sessions, those past the age limit, and then the oldest until the rest fit. */
export async function sweep(deps: Dependencies): Promise<void> {
  const { host, config } = deps
  const folder = snapshotsFolder(host.home)
  try {
    noteSweep(host.home, 0)
    const maxAge = config.maxAgeDays * DAY_MS
    const agingFor = ageOf(agingFile(host.home))
    const isOver = ({ sessionId, age }: Kept): boolean => Math.min(age, agingFor) > maxAge || isDeleted(deps, sessionId)
    const staying: Kept[] = []
    for (const gitDir of repositoriesIn(folder)) {
      await warning(deps, gitDir, async () => {
        const kept = await keptIn(deps, gitDir)
        const going = kept.filter(isOver)
        staying.push(...kept.filter(entry => !going.includes(entry)))
        const isUnused = ageOf(sharedIndex(gitDir)) > DAY_MS
        if (going.length > 0 || isUnused || isOlderThanADay(gitDir)) {
          await prune(deps, gitDir, { going, whole: isUnused && going.length === kept.length })
        }
      })
    }
    for (const { name } of childrenOf(folder).filter(({ name }) => name.endsWith('.pending'))) {
      if (isDeleted(deps, basename(name, '.pending'))) rmSync(join(folder, name), { force: true })
    }
    noteSweep(host.home, await makeRoom(deps, staying))
  } catch (error) {
    host.warn(`Old snapshots in ${folder} could not be removed: ${messageOf(error)}`)
  }
}

/** Returns the size to count on from. The newest snapshot stays, whatever it takes. */
async function makeRoom(deps: Dependencies, kept: Kept[]): Promise<number> {
  const folder = snapshotsFolder(deps.host.home)
  const goal = deps.config.maxStoredBytes * LOW_WATER
  const [newest, ...others] = kept.toSorted((a, b) => a.age - b.age)
  let size = sizeOfTree(folder)
  if (size <= deps.config.maxStoredBytes) return size
  // The first round only drops what nothing names.
  for (let count = 0; size > goal; count = Math.ceil((others.length * (size - goal)) / size)) {
    const going = others.splice(others.length - count)
    for (const gitDir of count > 0 ? new Set(going.map(entry => entry.gitDir)) : repositoriesIn(folder)) {
      const isNeeded = [newest, ...others].some(entry => entry?.gitDir === gitDir)
      const whole = !isNeeded && gitDir !== repositoryOf(deps.host.home, deps.host.workspace)
      const options = { going: going.filter(entry => entry.gitDir === gitDir), whole, isUrgent: true }
      await warning(deps, gitDir, () => prune(deps, gitDir, options))
    }
    size = sizeOfTree(folder)
    if (others.length === 0) break
  }
  return Math.min(size, goal)
}

export async function forget(deps: Dependencies, { id, workspace }: { id: string; workspace: string }): Promise<void> {
  const gitDir = repositoryOf(deps.host.home, workspace)
  rmSync(pendingFile(deps.host.home, id), { force: true })
  if (!existsSync(gitDir)) return
  await warning(deps, gitDir, async () => {
    const kept = await keptIn(deps, gitDir)
    const going = kept.filter(({ sessionId }) => isDeleted(deps, sessionId))
    await prune(deps, gitDir, { going, whole: going.length === kept.length })
  })
}

async function warning({ host }: Dependencies, gitDir: string, work: () => Promise<void>): Promise<void> {
  await work().catch(error => host.warn(`Old snapshots in ${gitDir} are left for the next sweep: ${messageOf(error)}`))
}

function isOlderThanADay(gitDir: string): boolean {
  return ageOf(join(gitDir, 'HEAD')) > DAY_MS
}

function repositoriesIn(folder: string): string[] {
  return childrenOf(folder).flatMap(({ name }) => (name.endsWith('.git') ? [join(folder, name)] : []))
}

/** A file with other links, such as a pack of the user's, takes no space of its own. */
function sizeOfTree(path: string): number {
  const entry = entryAt(path)
  if (!entry?.isDirectory()) return entry?.nlink === 1 ? entry.size : 0
  return childrenOf(path).reduce((total, { name }) => total + sizeOfTree(join(path, name)), 0)
}

function isDeleted({ sessions }: Dependencies, id: string): boolean {
  try {
    sessions.find(id)
    return false
  } catch (error) {
    return codeOf(error) === 'SESSION_UNKNOWN'
  }
}
