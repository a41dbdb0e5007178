import type { HostService } from '../../host/api.ts'
import { isInside } from '../../lib/real-path.ts'
import type { TextWatch, WatchedFolder } from '../trust/api.ts'
import { IntegrityChecker } from './integrity/checker.ts'
import { Journal } from './integrity/journal.ts'
import { checkOf, type Survey } from './survey.ts'

/** A sandbox, or a command in a container, while it has a process that can write. */
export interface Writer {
  survey: Survey
  /** Its read-only mounts, each with the identity of the entry that it was put on. `true` holds for any entry. */
  mounts: Map<string, string | true>
  /** Where `git init` takes hooks from. */
  templates?: string | undefined
  isBusy(): boolean
  report(text: string): void
}

/** What the user has let a running call change. */
export interface Approval {
  paths: readonly string[]
  /** It is a command outside the sandbox, which may do anything with git. */
  isUnconfined: boolean
}

/** A tree whose search takes more `stat` calls than this is not searched around every command. */
const CHEAP_SEARCH = 20_000
/** Its searches then take about a twentieth of the time. */
const PAUSE_MS_PER_STAT = 0.1
/** A search is no snapshot, so one that ended only a few times its own length ago is about as good as a new one. */
const FRESH_MS_PER_STAT = 0.015
/** By then a command's result has left for the model. */
const SENDING_MS = 50

/**
 * Checks what changed where commands can write, before and after they do. It never asks who made a change, only
 * whether a command could have. Sessions share a workspace, so a Host has one.
 */
export class Watch {
  readonly #checker: IntegrityChecker
  readonly #journal: Journal
  readonly #texts: TextWatch | undefined
  readonly #onTexts: () => void
  readonly #suppliedFiles: string[]
  readonly #surveys = new Set<Survey>()
  /** Those that have had a process since the last check. */
  readonly #writers = new Set<Writer>()
  readonly #approvals = new Set<Approval>()
  #dueAt = 0
  #freshUntil = 0
  #putOff: NodeJS.Timeout | undefined

  /** `onTexts` hears that an agent file has changed. `suppliedFiles` is the project's code, which is reviewed too. */
  constructor(options: { host: HostService; texts: TextWatch | undefined; suppliedFiles: string[]; onTexts(): void }) {
    this.#checker = new IntegrityChecker(options.host.home)
    this.#journal = new Journal(options.host)
    this.#texts = options.texts
    this.#onTexts = options.onTexts
    this.#suppliedFiles = options.suppliedFiles
  }

  get isExposed(): boolean {
    return this.#writers.size > 0
  }

  /** The next check is then due at once, and must come before the survey's sandbox runs anything. */
  add(survey: Survey): void {
    this.#surveys.add(survey)
    this.#dueAt = 0
    this.#freshUntil = 0
  }

  /** Call it once its sandbox has ended. */
  remove(survey: Survey): void {
    // In a container a process may be a moment from its end, and nothing could be learnt from it later.
    for (const writer of this.#writers) if (writer.survey === survey) writer.isBusy = () => false
    this.settle()
    this.#surveys.delete(survey)
    survey.stillness.rest()
  }

  /** Call it right after a check, before the writer's process starts. */
  expose(writer: Writer): void {
    this.#writers.add(writer)
    this.#announce()
  }

  /** Checks before and after, so that the approval covers only what changes meanwhile. */
  approve(approval: Approval): () => void {
    this.check()
    this.#approvals.add(approval)
    const end = this.#texts?.approve(approval.paths)
    return () => {
      this.check()
      this.#approvals.delete(approval)
      end?.()
    }
  }

  /**
   * Around a command. In a huge tree it may be put off, and then the tree counts as exposed until it is made.
   * `still`: a survey whose folders have not changed. That counts only while no command can have changed them.
   */
  checkSoon(still?: Survey): void {
    const wait = this.#dueAt - performance.now()
    if (!this.isExposed && performance.now() < this.#freshUntil) this.#checkFound()
    else if (!this.isExposed) {
      still?.search({ isStill: true })
      this.check(still)
    } else if (wait <= 0) this.check()
    else this.#checkIn(wait)
  }

  /**
   * After a command. If Linux saw no entry of `still` come or go, only the known files are checked at once. Linux can
   * miss things, so the search follows once the result is on its way, and until then the tree counts as exposed.
   */
  checkAfter(still: Survey | undefined): void {
    if (still && this.#surveys.size === 1 && performance.now() >= this.#dueAt) {
      still.search({ isStill: true })
      this.#checkFound()
      this.#checkIn(SENDING_MS)
    } else this.checkSoon()
  }

  /** Leaves nothing unchecked that a command may have done. */
  settle(): void {
    if (this.isExposed) this.check()
    this.rest()
  }

  /** Tells other Hosts, and the one that may follow a kill, where no command can write any more. */
  rest(): void {
    this.#texts?.rest()
  }

  /** `searched`: a survey that has only just made its search. */
  check(searched?: Survey): void {
    clearTimeout(this.#putOff)
    this.#putOff = undefined
    // Asked first, since what a process does before it ends must be in this check or the next.
    const done = [...this.#writers].filter(writer => !writer.isBusy())
    for (const survey of this.#surveys) if (survey !== searched) survey.search()
    this.#checkFound()
    for (const writer of done) this.#writers.delete(writer)
    this.#announce()
    const cost = [...this.#surveys].reduce((sum, survey) => sum + survey.cost, 0)
    this.#dueAt = cost > CHEAP_SEARCH ? performance.now() + cost * PAUSE_MS_PER_STAT : 0
    this.#freshUntil = performance.now() + cost * FRESH_MS_PER_STAT
  }

  #checkIn(ms: number): void {
    this.#putOff ??= setTimeout(() => this.check(), ms).unref()
  }

  #checkFound(): void {
    this.checkGit()
    const changed = this.#folders().filter(folder => this.#texts?.check(folder))
    if (changed.length > 0) this.#onTexts()
  }

  /** The integrity checker's part of a check, on the repositories of the latest search. */
  checkGit(): void {
    const writers = [...this.#writers]
    const canWrite = (writer: Writer, path: string): boolean =>
      writer.survey.policy.writable.some(root => isInside(root, path)) &&
      !this.#covered(writer).some(mount => isInside(mount, path))
    this.#checker.check({
      ...checkOf([...this.#surveys]),
      templates: writers.find(({ templates }) => templates)?.templates,
      isSuspect: path => !this.#isApproved(path) && writers.some(writer => canWrite(writer, path)),
      report(text) {
        for (const writer of writers) writer.report(text)
      },
    })
  }

  /** A mount is about to be taken off, which must not pass for the user's doing. */
  uncover(path: string): void {
    for (const writer of this.#writers) writer.mounts.delete(path)
  }

  close(): void {
    clearTimeout(this.#putOff)
    this.#journal.close()
    this.rest()
  }

  /** The mounts that still stood at the last check. One falls off when its entry is replaced from outside. */
  #covered({ mounts }: Writer): string[] {
    const { baseline } = this.#checker
    return [...mounts]
      .filter(([path, identity]) => identity === true || identity === baseline.get(path)?.identity)
      .map(([path]) => path)
  }

  #isApproved(path: string): boolean {
    return [...this.#approvals].some(
      ({ paths, isUnconfined }) => isUnconfined || paths.some(write => isInside(write, path) || isInside(path, write)),
    )
  }

  #folders(): WatchedFolder[] {
    const surveys = [...this.#surveys]
    const roots = [...new Set(surveys.flatMap(({ roots }) => roots))]
    const found = surveys.flatMap(({ agentFiles }) => agentFiles)
    const alsoWatched = [...new Set([...surveys.flatMap(({ reviewed }) => reviewed), ...this.#suppliedFiles])]
    const hidden = surveys.flatMap(survey => [...survey.policy.hidden, ...survey.secret])
    return roots.map(root => ({ root, found, alsoWatched, hidden: hidden.filter(path => isInside(root, path)) }))
  }

  /** Tells the review, and the Host that may follow a killed one, where commands can write from now on. */
  #announce(): void {
    const writers = [...this.#writers]
    for (const root of new Set([...this.#surveys].flatMap(({ roots }) => roots))) {
      this.#texts?.expose(
        root,
        writers.some(({ survey }) => survey.roots.includes(root)),
      )
    }
    const [first = [], ...others] = writers.map(writer => this.#covered(writer))
    const covered = first.filter(path => others.every(mounts => mounts.includes(path)))
    const subjects = writers.map(({ survey: { policy, mounted } }) => ({ policy, mounted }))
    this.#journal.update(writers.length > 0 ? { subjects, baseline: this.#checker.baseline, covered } : undefined)
  }
}
