// A file that looks new may be the only copy of one that no snapshot holds, such as an ignored file that was moved.
import { lstatSync, type Stats } from 'node:fs'
import { basename, join, normalize, relative } from 'node:path'
import type { Change } from '../../kit/git-trees.ts'
import { entryAt } from '../../lib/entries.ts'
import { onDisk } from '../../lib/file-names.ts'
import { CLOCK_LAG_MS } from '../../lib/file-times.ts'
import type { Session } from '../sessions/api.ts'
import { lineage } from './disk.ts'
import type { Closing } from './scan.ts'
import { type TurnWork, wordsIn } from './turn-work.ts'

const MIN_STEM = 3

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
    const isOld = file && file.birthtimeMs > 0 && file.birthtimeMs < openedAt - CLOCK_LAG_MS
    return isOld && file.nlink === 1n && !inodes.has(Number(BigInt.asUintN(32, file.ino)))
  })
}

/** What has become of the files that the opening snapshot left out. In a folder, only those that a command named. */
export function beyondSnapshot(
  leftOut: Set<string>,
  {
    root,
    openedAt,
    own,
    isInReach,
  }: { root: string; openedAt: number; own: TurnWork; isInReach(path: string): boolean },
): { gone: string[]; changed: string[] } {
  const entryOf = (path: string): Stats | undefined => entryAt(onDisk(join(root, path)))
  const named = [...own.mentioned]
    .filter(([, changedAt]) => changedAt <= openedAt)
    .map(([file]) => relative(root, file))
    .filter(path => lineage(path).some(place => leftOut.has(place)))
  const all = [...new Set([...leftOut, ...named])].filter(isInReach).map(path => ({ path, entry: entryOf(path) }))
  const isChanged = (entry: Stats | undefined): boolean =>
    entry?.isFile() === true && entry.ctimeMs > openedAt && !own.activity.pauseAt(entry.ctimeMs)
  return {
    gone: all.filter(({ entry }) => !entry).map(({ path }) => path),
    changed: all.filter(({ entry }) => isChanged(entry)).map(({ path }) => path),
  }
}

/**
 * Tells whether one command or call named a file together with one of the `lost`, as `cp .env saved` does. A copy is a
 * new file, so nothing on the disk says where it came from.
 */
export function namedWithLost(
  session: Session,
  { after, lost }: { after: number; lost: string[] },
): (change: Change) => boolean {
  if (lost.length === 0) return () => false
  const lostNames = new Set(lost.map(path => basename(path)))
  const phrases = [...session.events({ after, types: ['tool.call'] })].flatMap(({ data: { action } }) => [
    action?.writes ?? [],
    ...(action?.command?.split(/;|&&|\|\||\n/).map(namesIn) ?? []),
  ])
  const suspects = new Set(phrases.filter(words => words.some(word => lostNames.has(basename(word)))).flat())
  const isSuspect = (place: string): boolean =>
    suspects.has(join(session.cwd, place)) || endings(place).some(end => suspects.has(end))
  return ({ path, before }) => (before ? [path] : [...lineage(path), ...stems(path)]).some(isSuspect)
}

/** Programs such as `gzip` and `split` add an ending to the name that they are given. */
function stems(path: string): string[] {
  const start = path.length - basename(path).length + MIN_STEM
  return Array.from({ length: Math.max(0, path.length - start) }, (_, at) => path.slice(0, start + at))
}

function namesIn(phrase: string): string[] {
  return wordsIn(phrase).map(word => normalize(word).replace(/^(\.\.\/)+|\/$/g, ''))
}

/** What a path is called from each folder above it. */
function endings(path: string): string[] {
  return path.split('/').map((_, at, steps) => steps.slice(at).join('/'))
}
