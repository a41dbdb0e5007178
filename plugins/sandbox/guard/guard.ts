import { basename, dirname } from 'node:path'
import picomatch from 'picomatch'
import { messageOf } from '../../../lib/errors.ts'
import type { PathPolicy } from '../../permissions/api.ts'
import { accessTo, isVisible } from '../access.ts'
import { ancestorsOf, entryAt, tryRealPath } from '../entries.ts'
import { isUnder } from '../folders.ts'
import { type Copy, canRestore, copyOf, isSame, restore, setAside, stampOf } from './copies.ts'
import { isHarmless, isHarmlessConfig, obeyedBy } from './repositories.ts'
import { childrenOf, TreeIndex } from './tree-index.ts'

export interface GuardOptions {
  policy: PathPolicy
  cwd: string
  /** Whether mounts keep commands from what already exists. If not, the guard looks inside protected folders too. */
  mounted: boolean
  /** Where changes are set aside. */
  shelf: string
  report(text: string): void
}

/** A search of the whole tree may take this share of the time, however fast commands follow each other. */
const SEARCH_SHARE = 1 / 20
const CHEAP_SEARCH_MS = 0.5

/** Notices what mounts cannot prevent at protected paths, and undoes what commands did there. */
export class Guard {
  /** Goes up whenever the mounts no longer fit what is on disk. */
  revision = 0
  /** What the user's `denyRead` globs match at the moment. */
  hidden: string[] = []
  readonly #options: GuardOptions
  readonly #index: TreeIndex
  readonly #roots: string[]
  readonly #names: Set<string>
  /** The hidden paths that lie in a visible folder. */
  readonly #maskable: string[]
  readonly #isDenied: (path: string) => boolean
  readonly #baseline = new Map<string, Copy>()
  /** Harmless parts of repositories that commands made. They get no mount, so a clone can be set up and removed. */
  readonly #unmounted = new Set<string>()
  readonly #hiddenInodes = new Map<string, number | undefined>()
  /** The protected paths that the latest search found. */
  #found: string[] = []
  #gitParts = new Set<string>()
  #nextSearchAt = 0
  /** A command may have run since the latest search. */
  #owesSearch = false

  constructor(options: GuardOptions) {
    const { policy, cwd, mounted } = options
    const globs = mounted ? policy.hiddenGlobs : []
    const names = new Set(['.git', ...policy.protectedNames].map(name => name.toLowerCase()))
    const bases = globs
      .map(glob => picomatch.scan(glob).base)
      .filter(base => base.length > 1 && isVisible(base, policy))
    this.#options = options
    this.#isDenied = globs.length > 0 ? picomatch(globs, { dot: true }) : () => false
    this.#roots = [...policy.writable, ...(globs.length > 0 ? [cwd, ...bases] : [])]
    this.#index = new TreeIndex({
      matches: ({ path, name }) => names.has(name.toLowerCase()) || this.#isDenied(path),
      // Packages bring instruction files of their own, and are most of many a tree.
      enters: ({ path, name }) => name !== 'node_modules' && !path.includes('/.git/') && !policy.hidden.includes(path),
    })
    this.#names = names
    this.#maskable = policy.hidden.filter(path => isVisible(dirname(path), policy))
    this.check({ blame: false, thorough: true })
  }

  /** The protected paths, with those that bear a protected name. */
  get protected(): string[] {
    const { policy } = this.#options
    const paths = [...policy.protected, ...this.#found]
    const targets = [...this.#baseline].flatMap(([path, { link }]) => (link && tryRealPath(path)) || [])
    return [...new Set([...paths, ...targets])].filter(path => !this.#unmounted.has(path))
  }

  get owesSearch(): boolean {
    return this.#owesSearch
  }

  /**
   * `blame`: a command may have run since the last check. Otherwise, whatever changed is the user's doing.
   * `thorough`: search the whole tree even if that was done a moment ago.
   * `approved`: paths that the user let a tool write.
   */
  check({ blame, thorough, approved = [] }: { blame: boolean; thorough?: boolean; approved?: string[] }): void {
    const isSuspect = blame || this.#owesSearch
    const searches = thorough || performance.now() >= this.#nextSearchAt
    const earlier = new Set(this.#found)
    if (searches) this.#search()
    this.#owesSearch = isSuspect && !searches
    const fresh = new Set(this.#found.filter(path => !earlier.has(path)))
    const isApproved = (path: string): boolean => approved.some(write => isUnder(write, path) || isUnder(path, write))
    for (const path of this.#watched()) {
      const entry = entryAt(path)
      const before = this.#baseline.get(path)
      if ((entry && stampOf(entry)) === before?.stamp) continue
      const now = entry && copyOf(path, entry)
      const isBlamed = (blame || (isSuspect && fresh.has(path))) && !isApproved(path)
      if (isBlamed && !before && this.#isHarmless(path)) this.#unmounted.add(path)
      if (isBlamed && this.#mustUndo(path, before, now)) this.#undo(path, before)
      else this.#accept(path, now)
    }
  }

  #search(): void {
    const started = performance.now()
    const { policy } = this.#options
    const matches = this.#index.scan(this.#roots)
    const named = matches.filter(path => this.#names.has(basename(path).toLowerCase()))
    this.#gitParts = new Set(named.filter(path => basename(path) === '.git').flatMap(obeyedBy))
    const found = [...named.filter(path => basename(path) !== '.git'), ...this.#gitParts]
    this.#found = found.filter(path => accessTo(path, policy) === 'writable')
    this.hidden = [...this.#roots, ...matches].filter(path => this.#isDenied(path))
    const cost = performance.now() - started
    this.#nextSearchAt = cost < CHEAP_SEARCH_MS ? 0 : performance.now() + cost / SEARCH_SHARE
  }

  /** A mask falls off a file that is replaced, and a new file has none. */
  checkMasks(): void {
    for (const path of [...this.#maskable, ...this.hidden]) {
      const inode = entryAt(path)?.ino
      if (inode !== undefined && inode !== this.#hiddenInodes.get(path)) this.revision++
      this.#hiddenInodes.set(path, inode)
    }
  }

  #watched(): Set<string> {
    const paths = new Set([...this.#options.policy.protected, ...this.#found, ...this.#baseline.keys()])
    for (const path of paths) {
      if (this.#isMounted(path) || !entryAt(path)?.isDirectory()) continue
      for (const { name } of childrenOf(path)) paths.add(`${path}/${name}`)
    }
    return paths
  }

  #isMounted(path: string): boolean {
    return this.#options.mounted && !this.#unmounted.has(path)
  }

  #isGits(path: string): boolean {
    return this.#gitParts.has(path) || path.includes('/.git/')
  }

  #isHarmless(path: string): boolean {
    return this.#isGits(path) && isHarmless(path, folder => accessTo(folder, this.#options.policy) === 'writable')
  }

  #mustUndo(path: string, before: Copy | undefined, now: Copy | undefined): boolean {
    if (!before) return !this.#unmounted.has(path)
    if (now && isSame(before, now)) return false
    if (now && before.bytes && this.#isGits(path) && basename(path).startsWith('config')) {
      return !isHarmlessConfig(now.bytes?.toString(), before.bytes.toString())
    }
    // It may go with the folder around it, as in `rm -r vendor`.
    const outermost = this.#options.policy.protected.find(folder => isUnder(path, folder)) ?? path
    if (!now && (this.#unmounted.has(path) || !entryAt(dirname(outermost)))) return false
    if (before.link !== undefined || !this.#isMounted(path))
      return canRestore(before) || !(now && this.#isHarmless(path))
    // Its mount kept commands out until someone outside changed it, so undoing this would undo the user's work.
    if (now && now.inode !== before.inode) {
      this.#options.report(`${path} was replaced while commands were running. Check it, unless you did that.`)
    }
    return false
  }

  #accept(path: string, now: Copy | undefined): void {
    if (now && now.inode !== this.#baseline.get(path)?.inode && this.#isMounted(path)) this.revision++
    if (!now) this.#unmounted.delete(path)
    if (now) this.#baseline.set(path, now)
    else this.#baseline.delete(path)
  }

  #undo(path: string, before: Copy | undefined): void {
    const { policy, shelf, report } = this.#options
    // Moving a file through a link that a command made could take it from anywhere.
    const link = ancestorsOf(path).find(
      step => accessTo(step, policy) === 'writable' && entryAt(step)?.isSymbolicLink(),
    )
    try {
      const culprit = link ?? path
      const kept = entryAt(culprit) && setAside(culprit, shelf)
      if (before) restore(path, before)
      const what = before ? 'changed it, so it was put back' : 'created it, so it was taken out'
      report(`${path} is protected. A command ${what}.${kept ? ` The command's version is in ${kept}.` : ''}`)
    } catch (error) {
      report(`${path} is protected, and a command's change to it could not be undone (${messageOf(error)}). Check it.`)
    }
    const entry = entryAt(path)
    this.#accept(path, entry && copyOf(path, entry))
  }
}
