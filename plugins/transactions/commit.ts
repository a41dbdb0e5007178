import * as fs from 'node:fs'
import { join } from 'node:path'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import { sha256 } from '../../lib/hash.ts'
import type { Commit, Transaction } from './api.ts'
import { atEntry, move, readBytes, removeIfPresent, stampAt, withOpen, writeInPlace } from './disk.ts'
import { type Entry, Journal, type JournalPlace, type State } from './journal.ts'
import { blaming, ChangeFailure, type PlannedStep, planSteps } from './plan.ts'
import { finish, type Outcome, rollBack } from './settle.ts'

/** A new file could not take the old one's place: a closed folder, another owner, or a file that is a mount point. */
const CANNOT_SWAP = new Set(['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EROFS', 'EINVAL'])
/** Waiting for the disk takes milliseconds for each file, so a large change leaves that to the system. */
const MAX_FLUSHED_STEPS = 200

interface Failure extends Outcome {
  error: unknown
}

export function begin(place: JournalPlace): Transaction {
  const watched = new Map<string, string | undefined>()
  return {
    watch(paths) {
      for (const path of paths) watched.set(path, stampAt(path))
    },
    commit(commit) {
      const attempt = (inPlace: boolean) => new Attempt(place, commit, watched).run({ inPlace })
      const first = attempt(false)
      const failure = first && isSwapRefused(first) ? attempt(true) : first
      if (failure) throw explain(failure)
    },
  }
}

function isSwapRefused({ error, notes }: Failure): boolean {
  return error instanceof ChangeFailure && CANNOT_SWAP.has(codeOf(error.cause) ?? '') && notes.length === 0
}

function explain({ error, notes, isSettled }: Failure): DscodeError {
  const cause = error instanceof ChangeFailure ? error.cause : error
  const subject = error instanceof ChangeFailure ? error.path : 'the files'
  const state = isSettled ? 'No file was changed.' : 'Some files are still changed. The next start puts them back.'
  const message = shownName([`Cannot change ${subject} (${messageOf(cause)}).`, state, ...notes].join(' '))
  const hint = ['ENOSPC', 'EDQUOT'].includes(codeOf(cause) ?? '') ? 'Free some space, and try again.' : undefined
  return new DscodeError('FILES_UNCHANGEABLE', { message, hint, cause })
}

class Attempt {
  readonly #home: string
  readonly #commit: Commit
  readonly #watched: Map<string, string | undefined>
  readonly #journal: Journal
  #planned: PlannedStep[] = []
  #state: State = 'drafting'

  constructor(place: JournalPlace, commit: Commit, watched: Map<string, string | undefined>) {
    this.#home = place.home
    this.#commit = commit
    this.#watched = watched
    this.#journal = new Journal(place)
  }

  run(options: { inPlace: boolean }): Failure | undefined {
    try {
      this.#planned = planSteps(this.#commit.changes, options)
      const last = this.#planned.at(-1)
      if (last?.step.type === 'create' && this.#isOneRename()) return this.#swapOne(last, last.step.draft)
      this.#changeAll()
    } catch (error) {
      return { error, ...rollBack(this.#journal, { ...this.#entry(), state: this.#state }, this.#home) }
    }
    finish(this.#journal, this.#entry())
    return undefined
  }

  #isOneRename(): boolean {
    const { changes, record } = this.#commit
    const isSimple = ({ step, old }: PlannedStep): boolean => step.type === 'create' || old !== undefined
    return changes.length === 1 && !record && this.#planned.every(isSimple)
  }

  /** Needs no journal: whoever opens the path, even after a crash, finds all of the old bytes or all of the new. */
  #swapOne(planned: PlannedStep, draft: string): undefined {
    try {
      blaming(planned.change, () => this.#prepare(planned))
      this.#requireUnchanged()
      blaming(planned.change, () => move(draft, planned.change.path))
    } finally {
      removeIfPresent(draft)
    }
  }

  #changeAll(): void {
    this.#journal.write('drafting', this.#entry())
    for (const planned of this.#planned) blaming(planned.change, () => this.#prepare(planned))
    this.#journal.write('changing', this.#entry())
    this.#requireUnchanged()
    this.#state = 'changing'
    for (const planned of this.#planned) blaming(planned.change, () => this.#perform(planned))
    const { record } = this.#commit
    for (const event of record?.events ?? []) record?.session.append(event)
    try {
      this.#journal.markDone()
    } catch (error) {
      // The log already says that the changes stand.
      if (!record) throw error
    }
  }

  #entry(): Entry {
    const { what, tidyBelow, record } = this.#commit
    const last = record?.events.at(-1)
    const proof = record &&
      last && { sessionId: record.session.id, type: last.type, seq: record.session.position + record.events.length }
    return { what, tidyBelow, proof, steps: this.#planned.map(({ step }) => step) }
  }

  #requireUnchanged(): void {
    for (const { path } of this.#commit.changes) {
      if (!this.#watched.has(path) || this.#watched.get(path) === stampAt(path)) continue
      throw new ChangeFailure(path, new Error('someone has just changed it'))
    }
  }

  /** All that takes space is done here, before any file is touched. */
  #prepare(planned: PlannedStep): void {
    const { step, change } = planned
    if (!change.content) return
    if (step.type === 'create') {
      const bytes = change.content()
      if (change.isLink) atEntry(step.draft, pinned => fs.symlinkSync(bytes, pinned))
      else this.#writeDraft(planned, step.draft, bytes)
      step.stamp = stampAt(step.draft)
    } else if (step.type === 'overwrite') {
      fs.writeFileSync(`${join(this.#journal.folder, step.copy)}.ready`, readBytes(step.path), { flush: true })
      step.newHash = sha256(change.content())
    }
  }

  #writeDraft(planned: PlannedStep, draft: string, bytes: Buffer): void {
    const { O_WRONLY, O_CREAT, O_EXCL } = fs.constants
    withOpen(draft, O_WRONLY | O_CREAT | O_EXCL, file => {
      const { old } = planned
      const made = fs.fstatSync(file)
      if (old && (old.uid !== made.uid || old.gid !== made.gid)) fs.fchownSync(file, old.uid, old.gid)
      // Before the bytes, which may be private.
      const mode = modeFor(planned, made.mode)
      if (mode !== (made.mode & 0o7777)) fs.fchmodSync(file, mode)
      fs.writeFileSync(file, bytes)
      if (this.#planned.length <= MAX_FLUSHED_STEPS) fs.fsyncSync(file)
    })
  }

  #perform(planned: PlannedStep): void {
    const { step, change } = planned
    if (step.type === 'remove') move(step.path, step.kept)
    else if (step.type === 'folder') atEntry(step.path, pinned => fs.mkdirSync(pinned))
    else if (step.type === 'create') move(step.draft, step.path)
    else if (change.content) {
      const copy = join(this.#journal.folder, step.copy)
      fs.renameSync(`${copy}.ready`, copy)
      writeInPlace(step.path, change.content(), modeFor(planned, step.oldMode))
    }
  }
}

function modeFor({ change: { mode, isExecutable }, old }: PlannedStep, usual: number): number {
  const kept = (mode ?? old?.mode ?? usual) & 0o7777
  if (isExecutable === undefined || isExecutable === Boolean(kept & 0o100)) return kept
  return isExecutable ? kept | ((kept & 0o444) >> 2) : kept & ~0o111
}
