// A whole session's changes, file by file.
import { fieldsOf } from '../../kit/git.ts'
import { type Change, changesBetween } from '../../kit/git-trees.ts'
import { codeOf } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import type { SessionLog } from '../sessions/api.ts'
import type { ChangedFile } from './api.ts'
import { sizeOf } from './disk.ts'
import type { NetChanges } from './plan.ts'
import type { Snapshots } from './snapshots.ts'

/** One file's going back, which can still be undone. */
export interface PutBack {
  seq: number
  path: string
  /** Two for a file that had been renamed. */
  changes: Change[]
}

/** In order of path, with a renamed file as one. */
export async function changedFiles(snapshots: Snapshots, net: NetChanges): Promise<ChangedFile[]> {
  const byPath = new Map(net.changes.map(change => [change.path, change]))
  const isUnstored = (path: string): boolean =>
    !byPath.get(path)?.after && sizeOf(`${snapshots.root}/${path}`) !== undefined
  const tooLarge = new Set(net.tooLarge.filter(isUnstored))
  const own = net.changes.filter(({ path, before, after, isOwn }) => isOwn && before !== after && !tooLarge.has(path))
  const stored = (await countLines(snapshots, own)).map((file): ChangedFile => {
    const [old, now] = [byPath.get(file.from ?? file.path), byPath.get(file.path)]
    const isShared = [old?.reason, now?.reason].some(reason => reason && reason !== 'movedIn')
    return { ...file, before: old?.before, after: now?.after, isShared, mayBeUsers: now?.mayBeUsers }
  })
  const unstored = [...tooLarge].map(path => ({ path, before: byPath.get(path)?.before, isTooLarge: true }))
  return [...stored, ...unstored].sort((a, b) => (a.path < b.path ? -1 : 1))
}

async function countLines(snapshots: Snapshots, changes: Change[]): Promise<ChangedFile[]> {
  if (changes.length === 0) return []
  const { before, after } = await snapshots.treesOf(changes)
  const fields = fieldsOf(await snapshots.git(['diff-tree', '-r', '-z', '--find-renames', '--numstat', before, after]))
  const files: ChangedFile[] = []
  for (let at = 0; at < fields.length; at++) {
    const [added, removed, ...name] = (fields[at] ?? '').split('\t')
    const lines = added === '-' ? undefined : { added: Number(added), removed: Number(removed) }
    const path = name.join('\t')
    // A rename's two paths follow in fields of their own.
    files.push(path ? { path, lines } : { from: fields[++at], path: fields[++at] ?? '', lines })
  }
  return files
}

/** Oldest first. One whose work a later rewind has taken back, or whose snapshot is gone, is not among them. */
export async function putBacks(snapshots: Snapshots, log: SessionLog, net: NetChanges): Promise<PutBack[]> {
  const events = [...log.events({ types: ['rewind'] })]
  const undone = new Set(events.filter(({ data }) => data.file?.isUndo).map(({ data }) => data.to))
  const latest = new Map(net.changes.map(({ path, after }) => [path, after]))
  const standing: PutBack[] = []
  for (const { seq, data } of events) {
    if (!data.file || data.file.isUndo || undone.has(seq)) continue
    const [snapshot] = log.events({ after: seq, before: seq + 2, types: ['files.snapshot'] })
    if (snapshot?.data.root !== snapshots.root) continue
    const changes = await changesBetween(snapshots.git, snapshot.data.before, snapshot.data.after).catch(error => {
      if (codeOf(error) === 'GIT_FAILED') return []
      throw error
    })
    const isInForce = changes.some(({ path, before }) => latest.get(path) !== before)
    if (isInForce) standing.push({ seq, path: data.file.path, changes })
  }
  return standing
}

/** By its exact name, or else by the one that people are shown. */
export function named<File extends { path: string }>(files: File[], name: string): File | undefined {
  return files.findLast(({ path }) => path === name) ?? files.findLast(({ path }) => shownName(path) === name)
}
