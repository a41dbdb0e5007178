import { type Change, changesBetween } from '../../kit/git-trees.ts'
import { codeOf, DscodeError } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import type { Session, SessionLog } from '../sessions/api.ts'
import type { Transaction } from '../transactions/api.ts'
import type { Transition } from './api.ts'
import { namedWithLost } from './only-copies.ts'
import type { Snapshots } from './snapshots.ts'
import { list } from './wording.ts'

/** Why a rewind leaves a file as it is. */
export type Reason = (typeof LOGGED_REASONS)[number] | 'changedSince' | 'tooLarge'
const LOGGED_REASONS = ['movedIn', 'shared', 'edited'] as const

export interface NetChange extends Change {
  /** The session changed it, whoever else did. */
  isOwn: boolean
  /** It counts as the session's only because nothing tells who made it. */
  mayBeUsers: boolean
  reason: Reason | undefined
}

export interface NetChanges {
  changes: NetChange[]
  /** Gone, and in no snapshot. */
  lost: string[]
  /** Changed, and too large for a snapshot at the time. */
  tooLarge: string[]
  warnings: string[]
}

export interface FilePlan {
  /** From each file as it is now to what it will be. */
  changes: Change[]
  spared: { path: string; reason: Reason }[]
  warnings: string[]
}

interface Stretch {
  after: number
  before?: number
  /** What follows the log's last snapshot. */
  unfinished?: Transition | undefined
  /** Snapshots that are gone are a warning, and no error. */
  mayBePartial?: boolean
}

const GONE = 'gone: deleted, or past rewind.maxAgeDays or rewind.maxStoredBytes.'

/** What the session did to each file in a stretch of its log, by turns and by rewinds. */
export async function netChanges(
  snapshots: Snapshots,
  session: SessionLog,
  { unfinished, mayBePartial, ...range }: Stretch,
): Promise<NetChanges> {
  const all = [...session.events({ ...range, types: ['files.snapshot'] })].map(({ data }) => data)
  if (unfinished) all.push(unfinished)
  const transitions = all.filter(({ root }) => root === snapshots.root)
  const files = new Map<string, NetChange>()
  let isPartial = false
  for (const transition of transitions) {
    const changes = await changesIn(snapshots, transition).catch(error => {
      if (!mayBePartial || codeOf(error) !== 'SNAPSHOT_MISSING') throw error
      isPartial = true
      return []
    })
    for (const change of changes) {
      const earlier = files.get(change.path)
      files.set(change.path, earlier ? joined(earlier, change) : change)
    }
  }
  const changes = [...files.values()].filter(({ path }) => !snapshots.isHidden(path))
  const lost = [...new Set(transitions.flatMap(({ lost = [] }) => lost))]
  const failures = [...session.events({ ...range, types: ['files.unrecorded'] })].map(({ data }) => data.reason)
  const gaps = [...new Set(failures)].map(reason => `A turn has no snapshot, so its changes are left out. ${reason}`)
  if (isPartial) gaps.push(`Some turns are left out, since their snapshots are ${GONE}`)
  const tooLarge = [...new Set(transitions.flatMap(({ tooLarge = [] }) => tooLarge))]
  return { changes, lost, tooLarge, warnings: [...gaps, ...warningsOf(all, snapshots.root, lost)] }
}

async function changesIn(snapshots: Snapshots, transition: Transition): Promise<NetChange[]> {
  const changes = await changesBetween(snapshots.git, transition.before, transition.after).catch(explainMissing)
  const [except, duringJob] = [new Set(transition.except), new Set(transition.duringJob)]
  const lists = LOGGED_REASONS.map(reason => ({ reason, paths: new Set(transition[reason]) }))
  return changes
    .map(change => {
      const name = shownName(change.path)
      const reason = lists.find(({ paths }) => paths.has(name))?.reason
      return { ...change, isOwn: !except.has(name), mayBeUsers: transition.late || duringJob.has(name), reason }
    })
    .filter(({ isOwn, reason }) => isOwn || reason)
}

function joined(earlier: NetChange, later: NetChange): NetChange {
  // The session took away what another had left there, perhaps by a move. That much goes back.
  const isRemoval = later.isOwn && !later.reason && !later.after
  if (isRemoval && (earlier.reason || earlier.after !== later.before)) return later
  const between = earlier.after === later.before ? undefined : 'changedSince'
  const reason = earlier.reason ?? later.reason ?? between
  const mayBeUsers = earlier.mayBeUsers || later.mayBeUsers
  return { ...later, before: earlier.before, isOwn: earlier.isOwn || later.isOwn, mayBeUsers, reason }
}

function warningsOf(transitions: Transition[], root: string, lost: string[]): string[] {
  const elsewhere = new Set(transitions.map(transition => transition.root).filter(other => other !== root))
  const duringJob = [...new Set(transitions.flatMap(({ duringJob = [] }) => duringJob))]
  const unsaved = [...new Set(transitions.flatMap(({ unsaved = [] }) => unsaved))]
  return [
    unsaved.length > 0 && `These were changed, and no snapshot has them:${list(unsaved)}`,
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
    message: `The snapshots of these turns are ${GONE}`,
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
  const paths = changes.map(({ path }) => path)
  transaction.watch(paths.map(path => `${snapshots.root}/${path}`))
  const now = await snapshots.takeOnly(paths)
  const unknown = new Set(now.leftOut)
  const current = (path: string): Change['after'] => now.files.get(path)?.version
  const reasonFor = ({ path, after, reason }: NetChange): Reason | undefined =>
    reason ?? (unknown.has(path) ? 'tooLarge' : current(path) === after ? undefined : 'changedSince')
  const pending = changes
    .filter(({ path, before }) => current(path) !== before || unknown.has(path))
    .map(change => ({ ...change, reason: reasonFor(change) }))
  // A file that was moved away, and cannot go back, lives on only under its new name.
  const stranded = pending.filter(({ reason, isOwn, after }) => reason && isOwn && !after)
  const strandedVersions = new Set(stranded.map(({ before }) => before))
  const mayHoldLost = namedWithLost(session, { after: to, lost: [...lost, ...stranded.map(({ path }) => path)] })
  const plan: FilePlan = { changes: [], spared: [], warnings }
  for (const change of pending) {
    const { path, before, after } = change
    const isOnlyCopy = after && (strandedVersions.has(after) || mayHoldLost(change))
    const reason = change.reason ?? (isOnlyCopy ? 'movedIn' : undefined)
    if (reason) plan.spared.push({ path, reason })
    else plan.changes.push({ path, before: current(path), after: before })
  }
  return plan
}
