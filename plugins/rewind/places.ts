import { join } from 'node:path'

export const snapshotsFolder = (home: string): string => join(home, 'snapshots')

/** Exists from a turn's first snapshot to its last, so it outlives a Host that died in between. */
export const pendingFile = (home: string, sessionId: string): string =>
  join(snapshotsFolder(home), `${sessionId}.pending`)
