// A file that looks new may be the only copy of one that no snapshot holds, such as an ignored file that was moved.
import { lstatSync } from 'node:fs'
import { basename, join, normalize } from 'node:path'
import { onDisk } from '../../lib/file-names.ts'
import type { Change } from '../../lib/git-trees.ts'
import type { Session } from '../sessions/api.ts'
import { TICK_MS } from './activity.ts'
import { lineage } from './disk.ts'
import type { Closing } from './scan.ts'

/** Files that are older than the turn, though the opening snapshot had them under no name. */
export function movedIn(
  { changes, inodes }: Closing,
  { root, openedAt }: { root: string; openedAt: number },
): Change[] {
  const known = new Set(changes.map(({ before }) => before))
  return changes.filter(({ path, after }) => {
    if (!after || known.has(after)) return false
    const file = lstatSync(onDisk(join(root, path)), { bigint: true, throwIfNoEntry: false })
    // Zero where the file system keeps no such time.
    const isOld = file && file.birthtimeMs > 0 && file.birthtimeMs < openedAt - TICK_MS
    return isOld && file.nlink === 1n && !inodes.has(Number(BigInt.asUintN(32, file.ino)))
  })
}

/**
 * Tells whether one command or call named a path together with one of the `lost`, as `cp .env saved` does. A copy is a
 * new file, so nothing on the disk says where it came from.
 */
export function namedWithLost(
  session: Session,
  { after, lost }: { after: number; lost: string[] },
): (path: string) => boolean {
  if (lost.length === 0) return () => false
  const lostNames = new Set(lost.map(path => basename(path)))
  const phrases = [...session.events({ after, types: ['tool.call'] })].flatMap(({ data: { action } }) => [
    action?.writes ?? [],
    ...(action?.command?.split(/;|&&|\|\||\n/).map(wordsIn) ?? []),
  ])
  const suspects = new Set(phrases.filter(words => words.some(word => lostNames.has(basename(word)))).flat())
  const isSuspect = (place: string): boolean =>
    suspects.has(join(session.cwd, place)) || endings(place).some(end => suspects.has(end))
  return path => lineage(path).some(isSuspect)
}

function wordsIn(phrase: string): string[] {
  const words = [...phrase.matchAll(/"([^"]*)"|'([^']*)'|[^\s<>|=()]+/g)].map(match => match[1] ?? match[2] ?? match[0])
  return words.map(word => normalize(word).replace(/^(\.\.\/)+|\/$/g, ''))
}

/** What a path is called from each folder above it. */
function endings(path: string): string[] {
  return path.split('/').map((_, at, steps) => steps.slice(at).join('/'))
}
