import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { type Git, privateGit } from '../../kit/git.ts'
import { childrenOf } from '../../lib/entries.ts'
import { Presence } from '../../lib/presence.ts'
import { writableFolders } from './coverage.ts'
import type { Dependencies } from './dependencies.ts'
import { readIndex } from './index-file.ts'
import { pendingFile, sharedIndex, sweepLock, turnFolder } from './places.ts'
import { missingOf } from './shared-objects.ts'
import { ageOf } from './upkeep.ts'

/** What one turn or rewind keeps in a repository. */
export interface Kept {
  gitDir: string
  sessionId: string
  age: number
  /** None for the opening snapshot of a turn whose Host died. */
  refs: string[]
}

/** No scan may take longer. */
const HOUR_MS = 3_600_000
const GC_CONFIG = {
  // What is still too new to remove must be left loose, where a later `prune` finds it.
  'gc.cruftPacks': 'false',
  // A ref's age is that of its file.
  'gc.packRefs': 'false',
  // Looking for deltas could keep the user waiting for minutes.
  'pack.window': '0',
}

export async function keptIn(deps: Dependencies, gitDir: string): Promise<Kept[]> {
  const kept = new Map<string, Kept>()
  const output = await gitOn(deps, gitDir)(['for-each-ref', '--format=%(refname)', 'refs/sessions'])
  for (const ref of output.split('\n').filter(Boolean)) {
    const turn = ref.replace(/-(before|after)$/, '')
    const refs = [...(kept.get(turn)?.refs ?? []), ref]
    kept.set(turn, { gitDir, sessionId: ref.split('/')[2] ?? '', age: ageOf(join(gitDir, ref)), refs })
  }
  const abandoned = openTurns(gitDir).filter(sessionId => !isRunning(deps, sessionId))
  const ageOfTurn = (sessionId: string): number => ageOf(turnFolder(gitDir, sessionId))
  return [...kept.values(), ...abandoned.map(sessionId => ({ gitDir, sessionId, age: ageOfTurn(sessionId), refs: [] }))]
}

/** Lets go of snapshots, and deletes what nothing needs any more. `whole`: the repository itself, unless it is in use. */
export async function prune(
  deps: Dependencies,
  gitDir: string,
  { going, whole, isUrgent }: { going: Kept[]; whole: boolean; isUrgent?: boolean },
): Promise<void> {
  const presence = new Presence(deps.host.home)
  if (presence.isAlive(sweepLock(gitDir)) || !existsSync(gitDir)) return
  const release = presence.hold(sweepLock(gitDir))
  try {
    for (const { sessionId } of going.filter(({ refs }) => refs.length === 0)) {
      rmSync(pendingFile(deps.host.home, sessionId), { force: true })
      rmSync(turnFolder(gitDir, sessionId), { recursive: true, force: true })
    }
    const isScanned = clearScratch(gitDir)
    const isBusy = isScanned || openTurns(gitDir).some(sessionId => isRunning(deps, sessionId))
    if (whole && !isBusy) rmSync(gitDir, { recursive: true, force: true })
    else await collect(gitOn(deps, gitDir), { gitDir, going, isBusy, isFull: isUrgent || going.length > 0 })
  } finally {
    release()
  }
}

async function collect(
  git: Git,
  { gitDir, going, isBusy, isFull }: { gitDir: string; going: Kept[]; isBusy: boolean; isFull: boolean },
): Promise<void> {
  const deletions = going.flatMap(({ refs }) => refs.map(ref => `delete ${ref}\n`))
  const input = [...deletions, `update refs/indexes ${await treeOfIndexes(git, gitDir)}\n`].join('')
  await git(['update-ref', '--stdin'], { input })
  // Another Host may have written objects that it has not named yet.
  const expiry = isBusy ? '1.hour.ago' : 'now'
  const index = join(gitDir, 'no-index')
  await git(['gc', '--quiet', `--prune=${expiry}`, ...(isFull ? [] : ['--auto'])], { index, config: GC_CONFIG })
  await git(['prune', `--expire=${expiry}`], { index })
}

/** Git would keep an index's blobs by itself, but fail on the borrowed ones. */
async function treeOfIndexes(git: Git, gitDir: string): Promise<string> {
  const indexes = [sharedIndex(gitDir), ...openTurns(gitDir).map(id => join(turnFolder(gitDir, id), 'index'))]
  const hashes = new Set(indexes.flatMap(index => readIndex(index).map(({ hash }) => hash)))
  for (const borrowed of await missingOf(git, [...hashes])) hashes.delete(borrowed)
  return (await git(['mktree'], { input: [...hashes].map(hash => `100644 blob ${hash}\t${hash}\n`).join('') })).trim()
}

/** Removes what dead Hosts left, and says whether a scan may be under way. */
function clearScratch(gitDir: string): boolean {
  const folders = childrenOf(gitDir).flatMap(({ name }) => (name.startsWith('scratch-') ? [join(gitDir, name)] : []))
  const dead = folders.filter(folder => ageOf(folder) > HOUR_MS)
  for (const folder of dead) rmSync(folder, { recursive: true, force: true })
  return dead.length < folders.length
}

function openTurns(gitDir: string): string[] {
  return childrenOf(turnFolder(gitDir, '')).map(({ name }) => name)
}

function isRunning({ sessions }: Dependencies, sessionId: string): boolean {
  return sessions.active(Date.now()).some(({ id }) => id === sessionId) && sessions.owner(sessionId) !== undefined
}

function gitOn(deps: Dependencies, gitDir: string): Git {
  return privateGit({ processes: deps.processes, gitDir, workTree: gitDir, writable: writableFolders(deps) })
}
