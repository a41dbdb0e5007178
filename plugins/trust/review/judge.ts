import { join, relative } from 'node:path'
import { isInside } from '../../../lib/real-path.ts'
import type { History } from './history.ts'
import type { Ledger, Location } from './ledger.ts'
import type { Refs } from './refs.ts'
import { folderGovernedBy } from './scanner.ts'
import { ABSENT, type Text, textAt } from './texts.ts'

export interface Change {
  file: string
  /** The hash that it had. */
  before: string
  now: Text
  /** A sandboxed process could write it since it was last seen. */
  wasExposed: boolean
  /** The user let a call write it. */
  isApproved: boolean
}

/** A repository whose refs a sandboxed process could write, from `before` until `now`. */
export interface ExposedHistory {
  top: string
  history: History
  before: Refs
  now: Refs
}

interface Suspect {
  location: Location
  text: Text
  accepted: string
}

/** Decides which new texts are unreviewed, and records that. */
export class Judge {
  readonly #ledger: Ledger
  /** The watched files as they were last seen. */
  readonly #seen: Map<string, string>
  readonly #root: string
  readonly #hashes: Set<string>
  readonly #repository: ExposedHistory | undefined

  constructor(
    ledger: Ledger,
    { root, seen, repository }: { root: string; seen: Map<string, string>; repository?: ExposedHistory },
  ) {
    this.#ledger = ledger
    this.#root = root
    this.#seen = seen
    this.#hashes = new Set(seen.values())
    this.#repository = repository
  }

  judge(changes: Change[]): void {
    const committed = this.#committed()
    const suspects = changes.flatMap(change => this.#suspectOf(change) ?? [])
    this.#record(suspects)
    this.#record(committed.filter(({ location, text }) => !this.#isKnown(location, text.hash)))
  }

  #suspectOf({ file, before, now, wasExposed, isApproved }: Change): Suspect | undefined {
    if (before === ABSENT && !wasExposed && !isApproved && !this.#ledger.hasUnreviewed) return undefined
    const location = this.#ledger.locate(file)
    const accepted = this.#ledger.inForce(location, before)
    if (wasExposed) this.#ledger.markKept(location, now.hash, false)
    // So that it may come back, as it does from a stash.
    if (accepted === before && before !== ABSENT) this.#ledger.markAccepted(location, before)
    // A yes to an edit says nothing of the unreviewed text around it.
    const isVouchedFor = isApproved && accepted === before
    const isSuspect = isApproved || wasExposed || this.#ledger.find(location, now.hash) !== undefined
    const isKnown = now.hash === accepted || this.#ledger.isAccepted(location, now.hash)
    if (isSuspect && !isVouchedFor && !isKnown) return { location, text: now, accepted }
    this.#accept(location, now.hash)
    return undefined
  }

  /** A command can commit a text that is never on disk, for the user to check out later. */
  #committed(): Suspect[] {
    if (!this.#repository) return []
    const { top, history } = this.#repository
    const imported = [...this.#seen.keys()]
      .filter(file => isInside(top, file) && !folderGovernedBy(file, top))
      .map(file => relative(top, file))
    return history.textsAdded(this.#repository, imported).flatMap(({ path, text }) => {
      const location = this.#ledger.locate(join(top, path))
      const accepted = this.#ledger.inForce(location, this.#hashBefore(location.file))
      return text.hash === accepted ? [] : [{ location, text, accepted }]
    })
  }

  /** From a subfolder, a command can commit the user's edits elsewhere, though it cannot write there. */
  #hashBefore(file: string): string {
    if (isInside(this.#root, file)) return this.#seen.get(file) ?? ABSENT
    const text = textAt(file)
    this.#ledger.keepBytes(text)
    return text.hash
  }

  #isKnown(location: Location, hash: string): boolean {
    return this.#ledger.isAccepted(location, hash) || this.#ledger.find(location, hash) !== undefined
  }

  #record(suspects: Suspect[]): void {
    const vouchedFor = this.#vouchedFor(suspects)
    for (const suspect of suspects) {
      const { location, text, accepted } = suspect
      const isNew = text.hash !== ABSENT && !this.#hashes.has(text.hash)
      if (vouchedFor.has(suspect)) this.#accept(location, text.hash)
      else this.#ledger.markUnreviewed(location, { hash: text.hash, accepted, isNew })
    }
  }

  /** What an earlier command committed is in that history too, but was recorded as unreviewed at the time. */
  #vouchedFor(suspects: Suspect[]): Set<Suspect> {
    if (!this.#repository || suspects.length === 0) return new Set()
    const repository = this.#ledger.repositoryAt(this.#repository.top)
    const open = suspects.filter(
      ({ location, text }) => location.repository === repository && !this.#ledger.find(location, text.hash),
    )
    const queries = open.map(suspect => ({ suspect, path: suspect.location.path, text: suspect.text }))
    return new Set(this.#repository.history.vouchedFor(queries, this.#repository).map(({ suspect }) => suspect))
  }

  /** An unreviewed deletion is over once the file is back. */
  #accept(location: Location, hash: string): void {
    this.#ledger.markAccepted(location, hash)
    this.#ledger.markAccepted(location, ABSENT)
  }
}
