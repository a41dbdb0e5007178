import { basename, join } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { sha256 } from '../../lib/hash.ts'

/** That of about 2,000 files. A scan of fewer is too quick to be worth any work ahead. */
const LARGE_INDEX_BYTES = 200_000

export const isLargeIndex = (file: string): boolean => (entryAt(file)?.size ?? 0) > LARGE_INDEX_BYTES

export const snapshotsFolder = (home: string): string => join(home, 'snapshots')

export const hashOf = (text: string): string => sha256(text).slice(0, 24)

/** The git repository that holds a workspace's snapshots. */
export const repositoryOf = (home: string, root: string): string => join(snapshotsFolder(home), `${hashOf(root)}.git`)

/** Exists from a turn's first snapshot to its last, so it outlives a Host that died in between. */
export const pendingFile = (home: string, sessionId: string): string =>
  join(snapshotsFolder(home), `${sessionId}.pending`)

/** The latest snapshot of the whole workspace, by any session. It only spares the next scan work. */
export const sharedIndex = (gitDir: string): string => join(gitDir, 'index')

/** Holds a turn's opening snapshot for as long as its pending file exists. */
export const turnFolder = (gitDir: string, sessionId: string): string => join(gitDir, 'turns', sessionId)

/** The name of the lock that is held while a repository is pruned. */
export const sweepLock = (gitDir: string): string => `sweep-${basename(gitDir, '.git')}`
