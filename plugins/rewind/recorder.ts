import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { realPath } from '../../lib/real-path.ts'
import type { Session } from '../sessions/api.ts'
import type { Call } from '../tools/api.ts'
import { Activity } from './activity.ts'
import { lineage } from './disk.ts'
import { ACTOR, type Parts } from './parts.ts'
import { pendingFile } from './places.ts'
import { type Snapshot, Snapshots } from './snapshots.ts'
import { sweepIfDue } from './sweep.ts'

interface Recording {
  opening: Promise<Snapshot | undefined>
  /** The paths that calls have named. */
  writes: Set<string>
  /** A call has run that names no paths, as a command does, so any file may have changed. */
  isUnbounded: boolean
  activity: Activity
}

/** Takes one snapshot before a turn's first change, and one when the turn is over. */
export class Recorder {
  readonly #parts: Parts
  readonly #recordings = new WeakMap<Session, Recording>()
  /** Sessions whose workspace cannot be snapshotted. Trying again would cost every turn the same wait. */
  readonly #givenUp = new WeakSet<Session>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  async before(call: Call): Promise<void> {
    const { session: caller, action } = call
    const session = this.#owner(caller)
    const turn = this.#parts.agent.turn(session)
    if (!turn || this.#givenUp.has(session)) return
    const recording = this.#recordings.get(session) ?? {
      opening: this.#open(session, turn.signal),
      writes: new Set(),
      isUnbounded: false,
      activity: new Activity(),
    }
    this.#recordings.set(session, recording)
    recording.activity.start(caller, call)
    if (action.effect !== 'write' || !action.writes) recording.isUnbounded = true
    for (const path of action.writes ?? []) {
      recording.writes.add(relative(session.cwd, path)).add(relative(session.cwd, realPath(path)))
    }
    await recording.opening
  }

  /** Of the turn that this session's work belongs to, once that has changed anything. */
  activityOf(session: Session): Activity | undefined {
    return this.#recordings.get(this.#owner(session))?.activity
  }

  async after(session: Session): Promise<void> {
    if (this.#owner(session) !== session) this.activityOf(session)?.rest(session)
    const recording = this.#recordings.get(session)
    this.#recordings.delete(session)
    const opening = await recording?.opening
    if (!opening) return
    await this.#attempt(session, signal => this.#close(session, { opening, recording, signal }))
    await sweepIfDue(this.#parts)
  }

  /** Finishes the recording of a turn whose Host died. */
  async recover(session: Session): Promise<void> {
    const file = pendingFile(this.#parts.host.home, session.id)
    await this.#attempt(session, async signal => {
      const { root, ...opening } = JSON.parse(readFileSync(file, 'utf8')) as Snapshot & { root: string }
      if (root === session.cwd) await this.#close(session, { opening, signal })
    })
    rmSync(file, { force: true })
  }

  /** A child's changes in its parent's folder are part of the parent's turn. */
  #owner(session: Session): Session {
    const { parent } = session
    return parent?.cwd === session.cwd && this.#parts.agent.turn(parent) ? this.#owner(parent) : session
  }

  #open(session: Session, stop: AbortSignal): Promise<Snapshot | undefined> {
    const work = async (signal: AbortSignal): Promise<Snapshot> => {
      const snapshots = new Snapshots(this.#parts, session, signal)
      const opening = await snapshots.take({ opening: true })
      await snapshots.keep({ pending: opening.tree })
      writeFileSync(pendingFile(this.#parts.host.home, session.id), JSON.stringify({ ...opening, root: session.cwd }))
      return opening
    }
    return this.#attempt(session, work, stop)
  }

  async #close(
    session: Session,
    options: { opening: Snapshot; recording?: Recording; signal: AbortSignal },
  ): Promise<void> {
    const { opening, recording, signal } = options
    const late = recording ? undefined : true
    const snapshots = new Snapshots(this.#parts, session, signal)
    const trees = { before: opening.tree, after: (await snapshots.take({ opening: false })).tree }
    const changed = trees.before === trees.after ? [] : (await snapshots.changes(trees)).map(({ path }) => path)
    // A file that was ignored until now looks new, and a rewind would delete it.
    const leftOut = new Set(opening.leftOut)
    const isNamed = (path: string): boolean => lineage(path).some(place => recording?.writes.has(place))
    const isOwn = (path: string): boolean =>
      !lineage(path).some(place => leftOut.has(place)) && (!recording || recording.isUnbounded || isNamed(path))
    const paths = changed.filter(isOwn)
    const edited = new Set(paths.filter(path => recording?.activity.changedInPause(join(session.cwd, path))))
    const kept = paths.length > 0 ? { [trees.before]: trees.before, [trees.after]: trees.after } : {}
    await snapshots.keep({ ...kept, pending: undefined })
    if (paths.length > 0) {
      const data = {
        ...trees,
        root: session.cwd,
        except: changed.filter(path => !isOwn(path)),
        edited: [...edited],
        late,
      }
      session.append({ type: 'files.snapshot', actor: ACTOR, data })
      const own = paths.filter(path => isNamed(path) || !edited.has(path))
      if (!late && own.length > 0) session.append({ type: 'files.changed', actor: ACTOR, data: { paths: own } })
    }
    rmSync(pendingFile(this.#parts.host.home, session.id), { force: true })
  }

  /** A failed snapshot is reported, and never stops the work. */
  async #attempt<T>(session: Session, work: (signal: AbortSignal) => Promise<T>, stop?: AbortSignal) {
    const { timeoutSeconds } = this.#parts.config
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
    try {
      return await work(AbortSignal.any(stop ? [stop, timeout] : [timeout]))
    } catch (error) {
      rmSync(pendingFile(this.#parts.host.home, session.id), { force: true })
      if (stop?.aborted) return undefined
      const isLasting = timeout.aborted || ['SNAPSHOT_TOO_LARGE', 'PROCESS_NOT_STARTED'].includes(codeOf(error) ?? '')
      if (isLasting) this.#givenUp.add(session)
      const why = timeout.aborted
        ? `A snapshot took over ${timeoutSeconds} s (rewind.timeoutSeconds).`
        : messageOf(error)
      const text = `/rewind cannot restore the files of this turn${isLasting ? ' or of later ones' : ''}. ${why}`
      session.notify({ text, actor: ACTOR })
      return undefined
    }
  }
}
