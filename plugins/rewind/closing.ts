import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { shownName } from '../../lib/file-names.ts'
import type { Session } from '../sessions/api.ts'
import { Activity, startsJob } from './activity.ts'
import type { Transition } from './api.ts'
import { type Authorship, authorOf } from './authorship.ts'
import type { Coverage } from './coverage.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { lineage } from './disk.ts'
import { beyondSnapshot, movedIn } from './only-copies.ts'
import { othersWork, quietSince } from './other-sessions.ts'
import { turnFolder } from './places.ts'
import { closingScan } from './scan.ts'
import type { Snapshots } from './snapshots.ts'
import { unstashedFiles } from './stashes.ts'
import { TurnWork } from './turn-work.ts'

/** What the opening snapshot's index does not say. */
export interface Opening {
  root: string
  /** Files and folders that existed, but are not in the snapshot. */
  leftOut: string[]
  openedAt?: number
  stashes?: string[]
  /** For another process that looks at the turn's changes before it is over. */
  limits?: { coverage: Coverage | undefined; maxFileBytes: number }
  /** Version 0.1.0 kept a tree in place of the index, and no time. */
  tree?: string
}

interface EndedTurn {
  session: Session
  snapshots: Snapshots
  opening: Opening
  /** Absent if the Host died in the turn. */
  work?: TurnWork | undefined
}

/** Logs what a turn has changed, and keeps both versions of it. */
export async function closeTurn({ sessions }: Dependencies, ended: EndedTurn): Promise<void> {
  const { session, snapshots, opening } = ended
  const { root, tree, openedAt = session.last({ type: 'turn.start' })?.time ?? 0 } = opening
  const own = ended.work ?? workOfDeadHost(session, openedAt)
  const turn = turnFolder(snapshots.folder, session.id)
  if (tree) {
    mkdirSync(turn, { recursive: true })
    await snapshots.git(['read-tree', tree], { index: join(turn, 'index') })
  }
  const isInReach = (path: string): boolean =>
    own.isUnbounded || lineage(path).some(place => own.claims.has(join(root, place)))
  // A file that was ignored until now looks new, and a rewind would delete it.
  const leftOut = new Set(opening.leftOut)
  const closing = await closingScan(
    snapshots,
    turn,
    path => isInReach(path) && !lineage(path).some(place => leftOut.has(place)),
  )
  const isWorthNaming = (path: string): boolean => !snapshots.isHidden(path)
  const beyond = beyondSnapshot(leftOut, { root, openedAt, own, isInReach })
  const lost = [...closing.lost, ...beyond.gone.filter(isWorthNaming)]
  const unsaved = beyond.changed.filter(isWorthNaming)
  if (closing.changes.length + closing.tooLarge.length + lost.length + unsaved.length === 0) return

  const others = othersWork(sessions, session, openedAt)
  const judged = closing.changes.map(change => ({ ...authorOf(change, { root, own, others }), path: change.path }))
  const those = (test: (file: Authorship) => boolean): string[] =>
    judged.filter(test).map(({ path }) => shownName(path))
  const trees = await snapshots.treesOf(closing.changes)
  await snapshots.keep(trees)
  const unstashed = await unstashedFiles(snapshots, opening.stashes)
  const onlyCopies = [
    ...(tree ? [] : movedIn(closing, { root, openedAt })),
    ...closing.changes.filter(({ path, after }) => after && unstashed.has(path)),
  ]
  const data: Transition = {
    ...trees,
    root,
    except: those(({ isOwn }) => !isOwn),
    edited: those(({ other }) => other === 'user'),
    shared: those(({ other }) => other === 'session'),
    duringJob: those(({ other }) => other === 'user-or-job'),
    movedIn: onlyCopies.map(({ path }) => shownName(path)),
    lost: lost.map(shownName),
    unsaved: unsaved.map(shownName),
    tooLarge: closing.tooLarge.map(shownName),
    late: ended.work ? undefined : true,
  }
  session.append({ type: 'files.snapshot', actor: ACTOR, data })
  const paths = [...those(({ isOwn }) => isOwn), ...closing.lost.map(shownName)]
  if (ended.work && paths.length > 0) session.append({ type: 'files.changed', actor: ACTOR, data: { paths } })
}

/** Its commands died with it, so what changed after its last call had ended is not its doing. */
function workOfDeadHost(session: Session, openedAt: number): TurnWork {
  const calls = [...session.events({ after: session.last({ type: 'turn.start' })?.seq, types: ['tool.call'] })]
  const pause = {
    from: quietSince(session, openedAt) + 1,
    to: Number.POSITIVE_INFINITY,
    hasJob: calls.some(({ data }) => startsJob(data)),
  }
  const work = new TurnWork(new Activity([pause]))
  work.isUnbounded = true
  return work
}
