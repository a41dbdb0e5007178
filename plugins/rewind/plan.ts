import { codeOf, DscodeError } from '../../lib/errors.ts'
import type { Session } from '../sessions/api.ts'
import { type Change, EMPTY_TREE, type Snapshots } from './snapshots.ts'

export interface NetChange extends Change {
  /** Someone else changed the file during or between the session's changes. */
  interleaved: boolean
}

export interface FilePlan {
  /** From each file as it is now to what it will be. */
  changes: Change[]
  /** Files that the user has changed since. */
  spared: string[]
  warnings: string[]
}

/** What the session did to each file in a stretch of its log, by turns and by rewinds. */
export async function netChanges(snapshots: Snapshots, session: Session, range: { after: number; before?: number }) {
  const files = new Map<string, NetChange>()
  const warnings = new Set<string>()
  for (const { data } of [...session.events({ ...range, types: ['files.snapshot'] })]) {
    if (data.root !== snapshots.root) {
      warnings.add(`Changes that were made in ${data.root} are left out.`)
      continue
    }
    if (data.late) warnings.add('dscode was killed during a turn, so changes made before the resume count as its own.')
    const edited = new Set(data.edited)
    for (const change of await snapshots.changes(data).catch(explainMissing)) {
      const earlier = files.get(change.path)
      const interleaved =
        edited.has(change.path) || (earlier !== undefined && (earlier.interleaved || earlier.after !== change.before))
      files.set(change.path, { ...change, before: (earlier ?? change).before, interleaved })
    }
  }
  return { changes: [...files.values()].filter(({ path }) => !snapshots.isHidden(path)), warnings: [...warnings] }
}

function explainMissing(cause: unknown): never {
  if (codeOf(cause) !== 'GIT_FAILED') throw cause
  const hint = 'The conversation can still go back: /rewind TURN conversation.'
  throw new DscodeError('SNAPSHOT_MISSING', { message: 'The snapshots of these turns are gone.', hint, cause })
}

/** How to put the files back as they were before the event at `to`. */
export async function planFiles(snapshots: Snapshots, session: Session, to: number): Promise<FilePlan> {
  const { changes, warnings } = await netChanges(snapshots, session, { after: to })
  const plan: FilePlan = { changes: [], spared: [], warnings }
  if (changes.length === 0) return plan
  const now = await snapshots.takeOnly(changes.map(({ path }) => path))
  const present = await snapshots.changes({ before: EMPTY_TREE, after: now.tree })
  const versions = new Map(present.map(({ path, after }) => [path, after]))
  const unknown = new Set(now.leftOut)
  for (const { path, before, after, interleaved } of changes) {
    const current = versions.get(path)
    if (current === before && !unknown.has(path)) continue
    if (current !== after || interleaved || unknown.has(path)) plan.spared.push(path)
    else plan.changes.push({ path, before: current, after: before })
  }
  return plan
}

/** Two trees that hold just the changed files. */
export async function treesOf(snapshots: Snapshots, changes: Change[]): Promise<{ before: string; after: string }> {
  const side = (key: 'before' | 'after') => snapshots.treeOf(changes.map(change => [change.path, change[key]]))
  const [before, after] = await Promise.all([side('before'), side('after')])
  return { before, after }
}
