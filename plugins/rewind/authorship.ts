// Who changed a file. The disk says only when, so this goes by what was running then, and by what each call named.
import { join } from 'node:path'
import type { Change } from '../../kit/git-trees.ts'
import { entryAt } from '../../lib/entries.ts'
import { onDisk, shownName } from '../../lib/file-names.ts'
import { CLOCK_LAG_MS } from '../../lib/file-times.ts'
import { lineage } from './disk.ts'
import type { OthersWork } from './other-sessions.ts'
import type { TurnWork } from './turn-work.ts'

export interface Authorship {
  /** The turn changed the file, whoever else did. */
  isOwn: boolean
  /** Who else did, or may have. */
  other?: 'user' | 'session' | 'user-or-job' | undefined
}

export function authorOf(change: Change, evidence: { root: string; own: TurnWork; others: OthersWork }): Authorship {
  const { root, own, others } = evidence
  const file = join(root, change.path)
  const entry = entryAt(onDisk(file))
  // A folder that a command names was surely its target only if files have gone from it.
  const names = entry ? [shownName(file)] : lineage(shownName(file))
  const isClaimedBy = ({ claims }: { claims: Set<string> }): boolean => names.some(name => claims.has(name))
  const time = entry?.ctimeMs ?? latestInFolder(file)
  const isContested = others.commands.some(({ from, to }) => from - CLOCK_LAG_MS <= time && time <= to + 1)
  const pause = entry && own.activity.pauseAt(time)

  if (isClaimedBy(others)) return { isOwn: isClaimedBy(own), other: 'session' }
  if (isContested && (pause || !isClaimedBy(own))) return { isOwn: isClaimedBy(own), other: 'session' }
  if (own.overwritten.has(file) || (pause && !pause.hasJob)) return { isOwn: isClaimedBy(own), other: 'user' }
  return { isOwn: true, other: pause && 'user-or-job' }
}

/** The best guess at when a file was deleted. */
function latestInFolder(file: string): number {
  for (const folder of lineage(file)) {
    const entry = entryAt(onDisk(folder))
    if (entry) return entry.ctimeMs
  }
  return 0
}
