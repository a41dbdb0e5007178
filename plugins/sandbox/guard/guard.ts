import { basename, dirname } from 'node:path'
import { messageOf } from '../../../lib/errors.ts'
import { isInside } from '../../../lib/real-path.ts'
import type { PathPolicy } from '../../permissions/api.ts'
import { accessTo } from '../access.ts'
import { ancestorsOf, entryAt, tryRealPath } from '../entries.ts'
import {
  type Copy,
  canRestore,
  changedAt,
  copiesOfTwin,
  copyOf,
  isAnother,
  isSame,
  restore,
  setAside,
  stampOf,
  UNSURE,
} from './copies.ts'
import { differsOnlyInTracking, isHarmless, isHarmlessConfig } from './repositories.ts'
import { Survey } from './survey.ts'
import { childrenOf } from './tree-index.ts'

export interface GuardOptions {
  policy: PathPolicy
  cwd: string
  /** Whether mounts keep commands from what already exists. If not, the guard looks inside protected folders too. */
  mounted: boolean
  /** Where changes are set aside. */
  shelf: string
  report(text: string): void
}

/** All that a guard knows, for the one that takes over if its Host is killed. */
export interface GuardMemory {
  baseline: Map<string, Copy>
  unmounted: Set<string>
  loose: Set<string>
}

export interface Check {
  /** A command may have run since the last check. Otherwise, whatever changed is the user's doing. */
  blame: boolean
  /** Search the whole tree even if that was done a moment ago. */
  thorough?: boolean
  /** Paths that the user let a call write. */
  approved?: readonly string[]
  /** Paths to leave for a later check. */
  skips?(path: string): boolean
  /** No command ran after this time. */
  until?: number
  /** Given if the user may have made a change as well as a command. It hears of each that is undone. */
  onDoubt?(undone: Undone): void
}

export interface Undone {
  path: string
  /** Where the change now lies. Absent if it was a deletion. */
  kept: string | undefined
}

/** Notices what mounts cannot prevent at protected paths, and undoes what commands did there. */
export class Guard {
  /** Goes up whenever the mounts no longer fit what is on disk, in a way that checks cannot make up for. */
  revision = 0
  /** Goes up whenever `memory` changes. */
  version = 0
  readonly #options: GuardOptions
  readonly #survey: Survey
  readonly #baseline: Map<string, Copy>
  /** Harmless parts of repositories that commands made. They get no mount, so a clone can be set up and removed. */
  readonly #unmounted: Set<string>
  /** Paths that have no mount in the running sandbox, so that only the checks protect them. */
  readonly #loose: Set<string>
  /** Paths whose mount fell off, or that appeared, since the sandbox was built. */
  readonly #fallen = new Set<string>()
  /** A command may have run since the latest search. */
  #owesSearch = false

  constructor(options: GuardOptions, memory?: GuardMemory) {
    this.#baseline = memory?.baseline ?? new Map()
    this.#unmounted = memory?.unmounted ?? new Set()
    this.#loose = memory?.loose ?? new Set()
    this.#options = options
    this.#survey = new Survey(options)
    if (!memory) this.check({ blame: false, thorough: true })
  }

  /** The protected paths, with those that bear a protected name. */
  get protected(): string[] {
    const targets = [...this.#baseline].flatMap(([path, { link }]) => (link && tryRealPath(path)) || [])
    return [...new Set([...this.#survey.protected, ...targets])].filter(path => !this.#unmounted.has(path))
  }

  get hidden(): string[] {
    return this.#survey.hidden
  }

  get owesSearch(): boolean {
    return this.#owesSearch
  }

  get memory(): GuardMemory {
    return { baseline: this.#baseline, unmounted: this.#unmounted, loose: this.#loose }
  }

  /** The watched paths that may no longer be as they were, each with its earlier copy. */
  changes(): Map<string, Copy | undefined> {
    this.#survey.search()
    const changed = [...this.#watched()].filter(path => {
      const entry = entryAt(path)
      return (entry && stampOf(entry)) !== this.#baseline.get(path)?.stamp
    })
    return new Map(changed.map(path => [path, this.#baseline.get(path)]))
  }

  /** Whether a new sandbox would mount more than the running one does. */
  get lacksMounts(): boolean {
    return this.#fallen.size + this.#loose.size > 0
  }

  /** Call it when a sandbox is built, with nothing running. */
  remount(): void {
    if (!this.lacksMounts) return
    const own = new Set(this.#survey.protected)
    for (const path of this.#baseline.keys()) if (!own.has(path) && this.#isLoose(path)) this.#baseline.delete(path)
    this.#fallen.clear()
    this.#loose.clear()
    this.version++
  }

  /** From now on the checks stand in for the mounts of these paths, and of those that have lost theirs. */
  loosen(places: readonly string[] = []): void {
    const pending = new Set([...places, ...this.#fallen].filter(path => this.#isMounted(path)))
    this.#fallen.clear()
    for (const path of pending) this.#loose.add(path)
    for (const path of pending) {
      const entry = entryAt(path)
      this.#accept(path, entry && copyOf(path, entry))
      if (entry?.isDirectory()) for (const { name } of childrenOf(path)) pending.add(`${path}/${name}`)
    }
  }

  check({ blame, thorough, approved = [], skips, until, onDoubt }: Check): void {
    const isSuspect = blame || this.#owesSearch
    const searches = thorough || this.#survey.isDue
    // Every check looks at these, so only the others can hold what a search that was put off has missed.
    const seen = new Set(this.#survey.protected)
    if (searches) this.#survey.search()
    this.#owesSearch = isSuspect && !searches
    const fresh = new Set(this.#survey.protected.filter(path => !seen.has(path)))
    const isApproved = (path: string): boolean => approved.some(write => isInside(path, write) || isInside(write, path))
    for (const path of this.#watched()) {
      const entry = entryAt(path)
      const before = this.#baseline.get(path)
      if ((entry && stampOf(entry)) === before?.stamp || skips?.(path)) continue
      // A process may still be writing, so it is this copy that is judged and kept, never a second reading.
      const now = entry && copyOf(path, entry)
      const isLater = until !== undefined && changedAt(path, before) > until
      const isBlamed = (blame || (isSuspect && fresh.has(path))) && !isApproved(path) && !isLater
      if (isBlamed && !before && now && this.#isHarmless(path, now)) this.#unmounted.add(path)
      const twin = isSuspect && !before && now && this.#asTwin(path, now)
      if (twin) this.#adopt(twin)
      else if (isBlamed && this.#mustUndo(path, before, now)) this.#undo(path, before, onDoubt)
      else this.#accept(path, now)
    }
  }

  checkMasks(): void {
    if (this.#survey.lostMasks()) this.revision++
  }

  #watched(): Set<string> {
    const paths = new Set([...this.#survey.protected, ...this.#baseline.keys()])
    for (const path of paths) {
      if (this.#isMounted(path) || !entryAt(path)?.isDirectory()) continue
      for (const { name } of childrenOf(path)) paths.add(`${path}/${name}`)
    }
    return paths
  }

  #isMounted(path: string): boolean {
    return this.#options.mounted && !this.#unmounted.has(path) && !this.#isLoose(path)
  }

  #isLoose(path: string): boolean {
    return this.#loose.size > 0 && [...this.#loose].some(place => isInside(place, path))
  }

  #isHarmless(path: string, copy: Copy): boolean {
    const isWatched = (folder: string): boolean => accessTo(folder, this.#options.policy) === 'writable'
    return this.#survey.isGits(path) && isHarmless(path, copy, isWatched)
  }

  /** A nested copy of what is already protected, as a new worktree has, says nothing new. */
  #asTwin(path: string, now: Copy): Map<string, Copy> | undefined {
    const name = basename(path)
    if (name === '.git' || !this.#survey.names.has(name.toLowerCase()) || this.#options.policy.protected.includes(path))
      return undefined
    for (const [original, { bytes }] of this.#baseline) {
      if (basename(original) !== name) continue
      if (bytes && now.bytes?.equals(bytes)) return new Map([[path, now]])
      if (bytes || !this.#isMounted(original) || this.#fallen.has(original)) continue
      const copies = copiesOfTwin(path, original, this.#survey.names)
      if (copies) return copies
    }
    return undefined
  }

  /** Watches a command's harmless addition, which it may also remove. */
  #adopt(copies: Map<string, Copy>): void {
    for (const [path, copy] of copies) {
      this.#unmounted.add(path)
      this.#accept(path, copy)
    }
  }

  #mustUndo(path: string, before: Copy | undefined, now: Copy | undefined): boolean {
    if (!before) return !this.#unmounted.has(path)
    if (now && isSame(before, now)) return false
    if (now && before.bytes && this.#survey.isGits(path) && basename(path).startsWith('config')) {
      const isAllowed = this.#loose.has(path) ? differsOnlyInTracking : isHarmlessConfig
      return !isAllowed(now.bytes?.toString(), before.bytes.toString())
    }
    // It may go with the folder around it, as in `rm -r vendor`.
    const outermost = this.#options.policy.protected.find(folder => isInside(folder, path)) ?? path
    if (!now && (this.#unmounted.has(path) || !entryAt(dirname(outermost)))) return false
    if (before.link !== undefined || !this.#isMounted(path))
      return canRestore(before) || !(now && this.#isHarmless(path, now))
    // Its mount kept commands out until someone outside changed it, so undoing this would undo the user's work.
    if (now && isAnother(now, before)) {
      this.#options.report(`${path} was replaced while commands were running. Check it, unless you did that.`)
    }
    return false
  }

  #accept(path: string, now: Copy | undefined): void {
    if (now && isAnother(now, this.#baseline.get(path)) && this.#isMounted(path)) {
      // The checks watch neither a link's target nor a file too large to copy.
      if (now.bytes || entryAt(path)?.isDirectory()) this.#fallen.add(path)
      else this.revision++
    }
    this.version++
    if (!now) this.#unmounted.delete(path)
    if (now) this.#baseline.set(path, now)
    else this.#baseline.delete(path)
  }

  #undo(path: string, before: Copy | undefined, onDoubt: Check['onDoubt']): void {
    const { policy, shelf, report } = this.#options
    // Moving a file through a link that a command made could take it from anywhere.
    const link = ancestorsOf(path).find(
      step => accessTo(step, policy) === 'writable' && entryAt(step)?.isSymbolicLink(),
    )
    try {
      const culprit = link ?? path
      const kept = entryAt(culprit) && setAside(culprit, shelf)
      if (before) restore(path, before)
      const [did, outcome] = before ? ['changed', 'put back'] : ['created', 'taken out']
      const who = onDoubt ? `A background process may have ${did}` : `A command ${did}`
      report(`${path} is protected. ${who} it, so it was ${outcome}.${kept ? ` That version is in ${kept}.` : ''}`)
      if (!link) onDoubt?.({ path, kept })
    } catch (error) {
      report(`${path} is protected, and a command's change to it could not be undone (${messageOf(error)}). Check it.`)
    }
    // A process may have changed it again already, so the next check compares it with what it should be.
    this.#accept(path, before && canRestore(before) ? { ...before, stamp: UNSURE } : undefined)
  }
}
