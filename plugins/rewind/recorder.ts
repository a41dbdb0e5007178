import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextLoop } from 'node:timers/promises'
import { codeOf, messageOf } from '../../lib/errors.ts'
import type { Turn } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Call } from '../tools/api.ts'
import type { Activity } from './activity.ts'
import { closeTurn, type Opening } from './closing.ts'
import { coverageOf } from './coverage.ts'
import { ACTOR, type AgentDependencies } from './dependencies.ts'
import { isUnbounded } from './other-sessions.ts'
import { isLargeIndex, pendingFile, repositoryOf, turnFolder } from './places.ts'
import type { Prepared } from './prepared.ts'
import { SaveWatch } from './save-watch.ts'
import { changedPaths, openingScan, preparingScan } from './scan.ts'
import { Snapshots } from './snapshots.ts'
import { stashesOf } from './stashes.ts'
import { TurnWork } from './turn-work.ts'
import { noteGrowth } from './upkeep.ts'

interface Recording {
  work: TurnWork
  opening: Promise<Opening | undefined>
  watch?: SaveWatch | undefined
  /** The workspace has proved too small for a watch, or cannot have one. */
  isUnwatched?: boolean
}

/** Takes one snapshot before a turn's first change, and one when the turn is over. */
export class Recorder {
  readonly #deps: AgentDependencies
  readonly #recordings = new WeakMap<Session, Recording>()
  readonly #preparations = new WeakMap<Session, { done: Promise<Prepared | undefined>; stop: AbortController }>()
  /** Why a session's workspace cannot be snapshotted. Trying again would cost every turn the same wait. */
  readonly #givenUp = new WeakMap<Session, string>()

  constructor(deps: AgentDependencies) {
    this.#deps = deps
  }

  /** Starts a workspace's first scan while the model thinks. If it fails, so will the opening, which reports it. */
  prepare({ session, signal }: Turn, over: AbortSignal): void {
    if (this.#recordings.has(session) || this.#preparations.has(session)) return
    if (this.#owner(session) !== session || this.#givenUp.has(session)) return
    const stop = new AbortController()
    const scan = async (): Promise<Prepared | undefined> =>
      preparingScan(new Snapshots(this.#deps, session, AbortSignal.any([signal, stop.signal])), () => over.aborted)
    this.#preparations.set(session, { stop, done: scan().catch(() => undefined) })
  }

  /** Starts a watch while the model thinks, so that the turn's later commands need not wait for a scan. */
  async watchForSaves(thinker: Session, over: AbortSignal): Promise<void> {
    const session = this.#owner(thinker)
    const [recording, turn] = [this.#recordings.get(session), this.#deps.agent.turn(session)]
    const opening = await recording?.opening
    if (recording?.watch?.isLive === false) await recording.watch.close()
    if (!recording || !opening || !turn || over.aborted || this.#recordings.get(session) !== recording) return
    if (recording.isUnwatched || recording.watch?.isLive) return
    const index = join(turnFolder(repositoryOf(this.#deps.host.home, session.cwd), session.id), 'index')
    const scan = (): Promise<string[]> => this.#changedPaths(session, turn.signal)
    recording.watch = isLargeIndex(index) ? SaveWatch.start(session.cwd, opening.leftOut, scan) : undefined
    recording.isUnwatched = !recording.watch
  }

  async before(call: Call): Promise<void> {
    const session = this.#owner(call.session)
    const turn = this.#deps.agent.turn(session)
    if (!turn) return
    const recording = this.#recordings.get(session) ?? {
      opening: this.#open(session, turn.signal),
      work: new TurnWork(),
    }
    this.#recordings.set(session, recording)
    recording.work.noteCall(call)
    if (!(await recording.opening) || !isUnbounded(call.action)) return
    const changed = async (): Promise<string[]> =>
      (await recording.watch?.take()) ?? this.#changedPaths(session, turn.signal)
    // If this fails, so will the closing, which reports it.
    await recording.work.lookForSaves(session.cwd, changed).catch(() => {})
  }

  /** Of the turn that this session's work belongs to, once that has changed anything. */
  activityOf(session: Session): Activity | undefined {
    return this.#recordings.get(this.#owner(session))?.work.activity
  }

  async after(session: Session): Promise<void> {
    if (this.#owner(session) !== session) this.activityOf(session)?.rest(session)
    const [recording, preparation] = [this.#recordings.get(session), this.#preparations.get(session)]
    this.#recordings.delete(session)
    this.#preparations.delete(session)
    const opening = await recording?.opening
    // An opening has waited for it.
    if (!opening) preparation?.stop.abort()
    await preparation?.done
    if (!opening) return
    await Promise.all([
      this.#attempt(session, snapshots =>
        closeTurn(this.#deps, { session, snapshots, opening, work: recording?.work }),
      ),
      // Thousands of watches take a moment to end, and by then git is at work.
      nextLoop().then(() => recording?.watch?.close()),
    ])
    this.#release(session)
  }

  /** Finishes the recording of a turn whose Host died. */
  async recover(session: Session): Promise<void> {
    await this.#attempt(session, async snapshots => {
      const opening = JSON.parse(readFileSync(pendingFile(this.#deps.host.home, session.id), 'utf8')) as Opening
      if (opening.root === session.cwd) await closeTurn(this.#deps, { session, snapshots, opening })
    })
    this.#release(session)
  }

  /** A child's changes in its parent's folder are part of the parent's turn. */
  #owner(session: Session): Session {
    const { parent } = session
    return parent?.cwd === session.cwd && this.#deps.agent.turn(parent) ? this.#owner(parent) : session
  }

  #changedPaths(session: Session, signal: AbortSignal): Promise<string[]> {
    const snapshots = new Snapshots(this.#deps, session, signal)
    return changedPaths(snapshots, turnFolder(snapshots.folder, session.id))
  }

  async #open(session: Session, stop: AbortSignal): Promise<Opening | undefined> {
    const reason = this.#givenUp.get(session)
    if (reason) return void session.append({ type: 'files.unrecorded', actor: ACTOR, data: { reason } })
    const work = async (snapshots: Snapshots, signal: AbortSignal): Promise<Opening> => {
      const preparation = this.#preparations.get(session)
      signal.addEventListener('abort', () => preparation?.stop.abort())
      const prepared = await preparation?.done
      const [openedAt, turn] = [Date.now(), turnFolder(snapshots.folder, session.id)]
      this.#release(session)
      mkdirSync(turn, { recursive: true })
      const leftOut = await openingScan(snapshots, turn, prepared)
      const limits = { coverage: coverageOf(this.#deps, session), maxFileBytes: snapshots.maxFileBytes }
      const opening = { root: session.cwd, openedAt, leftOut, stashes: stashesOf(session.cwd), limits }
      writeFileSync(pendingFile(this.#deps.host.home, session.id), JSON.stringify(opening))
      return opening
    }
    const opening = await this.#attempt(session, work, stop)
    if (!opening) this.#release(session)
    return opening
  }

  #release({ id, cwd }: Session): void {
    const { home } = this.#deps.host
    rmSync(pendingFile(home, id), { force: true })
    rmSync(turnFolder(repositoryOf(home, cwd), id), { recursive: true, force: true })
  }

  /** A failed snapshot is reported, and never stops the work. */
  async #attempt<T>(
    session: Session,
    work: (snapshots: Snapshots, signal: AbortSignal) => Promise<T>,
    stop?: AbortSignal,
  ): Promise<T | undefined> {
    const { timeoutSeconds } = this.#deps.config
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
    const signal = AbortSignal.any(stop ? [stop, timeout] : [timeout])
    let snapshots: Snapshots | undefined
    try {
      snapshots = new Snapshots(this.#deps, session, signal)
      return await work(snapshots, signal)
    } catch (error) {
      if (stop?.aborted) return undefined
      const isStuck = timeout.aborted && !snapshots?.copiedBytes
      const isLasting = isStuck || ['SNAPSHOT_TOO_LARGE', 'PROCESS_NOT_STARTED'].includes(codeOf(error) ?? '')
      const why = timeout.aborted
        ? `A snapshot took over ${timeoutSeconds} s (rewind.timeoutSeconds). The next goes on from what this one copied.`
        : messageOf(error)
      if (isLasting) this.#givenUp.set(session, why)
      session.append({ type: 'files.unrecorded', actor: ACTOR, data: { reason: why } })
      const text = `/rewind cannot restore the files of this turn${isLasting ? ' or of later ones' : ''}. ${why}`
      session.notify({ text, actor: ACTOR })
      return undefined
    } finally {
      noteGrowth(this.#deps.host.home, snapshots?.copiedBytes ?? 0)
    }
  }
}
