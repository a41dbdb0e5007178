import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { relative } from 'node:path'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { realPath } from '../../lib/real-path.ts'
import type { Session } from '../sessions/api.ts'
import type { Call } from '../tools/api.ts'
import { lineage } from './coverage.ts'
import { ACTOR, type Parts } from './parts.ts'
import { pendingFile } from './places.ts'
import { type Snapshot, Snapshots } from './snapshots.ts'
import { sweepIfDue } from './sweep.ts'

interface Recording {
  opening: Promise<Snapshot | undefined>
  /** All that the turn can have changed. Undefined once a call has run that names no paths, as a command does. */
  writes: Set<string> | undefined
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

  async before({ session: caller, action }: Call): Promise<void> {
    const session = this.#owner(caller)
    const turn = this.#parts.agent.turn(session)
    if (!turn || this.#givenUp.has(session)) return
    const recording = this.#recordings.get(session) ?? { opening: this.#open(session, turn.signal), writes: new Set() }
    this.#recordings.set(session, recording)
    if (action.effect !== 'write' || !action.writes) recording.writes = undefined
    for (const path of action.writes ?? []) {
      recording.writes?.add(relative(session.cwd, path)).add(relative(session.cwd, realPath(path)))
    }
    await recording.opening
  }

  async after(session: Session): Promise<void> {
    const recording = this.#recordings.get(session)
    this.#recordings.delete(session)
    const opening = await recording?.opening
    if (!opening) return
    await this.#attempt(session, signal => this.#close(session, { opening, writes: recording?.writes, signal }))
    await sweepIfDue(this.#parts)
  }

  /** Finishes the recording of a turn whose Host died. */
  async recover(session: Session): Promise<void> {
    const file = pendingFile(this.#parts.host.home, session.id)
    await this.#attempt(session, async signal => {
      const { root, ...opening } = JSON.parse(readFileSync(file, 'utf8')) as Snapshot & { root: string }
      if (root === session.cwd) await this.#close(session, { opening, late: true, signal })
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
    options: { opening: Snapshot; writes?: Recording['writes']; late?: true; signal: AbortSignal },
  ): Promise<void> {
    const { opening, writes, late, signal } = options
    const snapshots = new Snapshots(this.#parts, session, signal)
    const trees = { before: opening.tree, after: (await snapshots.take({ opening: false })).tree }
    const changed = trees.before === trees.after ? [] : (await snapshots.changes(trees)).map(({ path }) => path)
    // A file that was ignored until now looks new, and a rewind would delete it.
    const leftOut = new Set(opening.leftOut)
    const isOwn = (path: string): boolean =>
      !lineage(path).some(place => leftOut.has(place)) && (!writes || lineage(path).some(place => writes.has(place)))
    const paths = changed.filter(isOwn)
    const kept = paths.length > 0 ? { [trees.before]: trees.before, [trees.after]: trees.after } : {}
    await snapshots.keep({ ...kept, pending: undefined })
    if (paths.length > 0) {
      const data = { ...trees, root: session.cwd, except: changed.filter(path => !isOwn(path)), late }
      session.append({ type: 'files.snapshot', actor: ACTOR, data })
      if (!late) session.append({ type: 'files.changed', actor: ACTOR, data: { paths } })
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
