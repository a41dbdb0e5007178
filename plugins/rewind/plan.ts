import { codeOf, DscodeError } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import { type Change, changesBetween } from '../../lib/git-trees.ts'
import type { Session } from '../sessions/api.ts'
import type { Transaction } from '../transactions/api.ts'
import type { Transition } from './api.ts'
import { namedWithLost } from './only-copies.ts'
import type { Snapshots } from './snapshots.ts'
import { list } from './wording.ts'

/** Why a rewind leaves a file as it is. */
export type Reason = 'edited' | 'shared' | 'movedIn'
const REASONS: Reason[] = ['movedIn', 'shared', 'edited']

export interface NetChange extends Change {
  /** The session changed it, whoever else did. */
  isOwn: boolean
  reason: Reason | undefined
}

export interface NetChanges {
  changes: NetChange[]
  /** Gone, and in no snapshot. */
  lost: string[]
  warnings: string[]
}

export interface FilePlan {
  /** From each file as it is now to what it will be. */
  changes: Change[]
  spared: { path: string; reason: Reason }[]
  warnings: string[]
}

/** What the session did to each file in a stretch of its log, by turns and by rewinds. */
export async function netChanges(
  snapshots: Snapshots,
  session: Session,
  range: { after: number; before?: number },
): Promise<NetChanges> {
  const all = [...session.events({ ...range, types: ['files.snapshot'] })].map(({ data }) => data)
  const transitions = all.filter(({ root }) => root === snapshots.root)
  const files = new Map<string, NetChange>()
  for (const transition of transitions) {
    for (const change of await changesIn(snapshots, transition)) {
      const earlier = files.get(change.path)
      files.set(change.path, earlier ? joined(earlier, change) : change)
    }
  }
  const changes = [...files.values()].filter(({ path }) => !snapshots.isHidden(path))
  const lost = [...new Set(transitions.flatMap(({ lost = [] }) => lost))]
  return { changes, lost, warnings: warningsOf(all, snapshots.root, lost) }
}

async function changesIn(snapshots: Snapshots, transition: Transition): Promise<NetChange[]> {
  const changes = await changesBetween(snapshots.git, transition.before, transition.after).catch(explainMissing)
  const except = new Set(transition.except)
  const lists = REASONS.map(reason => ({ reason, paths: new Set(transition[reason]) }))
  return changes
    .map(change => {
      const name = shownName(change.path)
      return { ...change, isOwn: !except.has(name), reason: lists.find(({ paths }) => paths.has(name))?.reason }
    })
    .filter(({ isOwn, reason }) => isOwn || reason)
}

function joined(earlier: NetChange, later: NetChange): NetChange {
  const between = earlier.after === later.before ? undefined : 'edited'
  const reason = earlier.reason ?? later.reason ?? between
  return { ...later, before: earlier.before, isOwn: earlier.isOwn || later.isOwn, reason }
}

function warningsOf(transitions: Transition[], root: string, lost: string[]): string[] {
  const elsewhere = new Set(transitions.map(transition => transition.root).filter(other => other !== root))
  const duringJob = [...new Set(transitions.flatMap(({ duringJob = [] }) => duringJob))]
  return [
    lost.length > 0 && `These were deleted or moved, and no snapshot has them:${list(lost)}`,
    duringJob.length > 0 && `These count as a background job's changes, though they may be yours:${list(duringJob)}`,
    transitions.some(({ late }) => late) &&
      'dscode was killed during a turn, so changes made before the resume may count as its own.',
    ...[...elsewhere].map(other => `Changes that were made in ${other} are left out.`),
  ].filter(line => line !== false)
}

function explainMissing(cause: unknown): never {
  if (codeOf(cause) !== 'GIT_FAILED') throw cause
  throw new DscodeError('SNAPSHOT_MISSING', {
    message: 'The snapshots of these turns are gone: deleted, or past rewind.maxAgeDays or rewind.maxStoredBytes.',
    hint: 'The conversation can still go back: /rewind TURN conversation.',
    cause,
  })
}

/** How to put the files back as they were before the event at `to`. */
export async function planFiles(
  snapshots: Snapshots,
  { session, to, transaction }: { session: Session; to: number; transaction: Transaction },
): Promise<FilePlan> {
  const { changes, lost, warnings } = await netChanges(snapshots, session, { after: to })
  const plan: FilePlan = { changes: [], spared: [], warnings }
  const paths = changes.map(({ path }) => path)
  transaction.watch(paths.map(path => `${snapshots.root}/${path}`))
  const now = await snapshots.takeOnly(paths)
  const unknown = new Set(now.leftOut)
  const mayHoldLost = namedWithLost(session, { after: to, lost })
  for (const { path, before, after, reason: earlier } of changes) {
    const current = now.files.get(path)?.version
    if (current === before && !unknown.has(path)) continue
    const isEdited = current !== after || unknown.has(path)
    const reason = earlier ?? (isEdited ? 'edited' : !before && mayHoldLost(path) ? 'movedIn' : undefined)
    if (reason) plan.spared.push({ path, reason })
    else plan.changes.push({ path, before: current, after: before })
  }
  return plan
}
