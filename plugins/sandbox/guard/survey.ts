import { basename, dirname } from 'node:path'
import picomatch from 'picomatch'
import type { PathPolicy } from '../../permissions/api.ts'
import { accessTo, isVisible } from '../access.ts'
import { entryAt, identityOf } from '../entries.ts'
import { obeyedBy } from './repositories.ts'
import { TreeIndex } from './tree-index.ts'

/** A search of the whole tree may take this share of the time, however fast commands follow each other. */
const SEARCH_SHARE = 1 / 20
const CHEAP_SEARCH_MS = 0.5
const PACKAGES = ['node_modules', 'site-packages']

/** Finds the paths on disk that a policy protects by name or hides by glob. */
export class Survey {
  /** The policy's protected paths, and those that the latest search found. */
  protected: readonly string[]
  /** What the user's `denyRead` globs match at the moment. */
  hidden: string[] = []
  /** The protected names, in lower case. */
  readonly names: ReadonlySet<string>
  readonly #policy: PathPolicy
  readonly #index: TreeIndex
  readonly #roots: string[]
  /** The hidden paths that lie in a visible folder. */
  readonly #maskable: string[]
  readonly #isDenied: (path: string) => boolean
  readonly #hiddenIdentities = new Map<string, string | undefined>()
  #gitParts = new Set<string>()
  #nextSearchAt = 0

  constructor({ policy, cwd, mounted }: { policy: PathPolicy; cwd: string; mounted: boolean }) {
    const globs = mounted ? policy.hiddenGlobs : []
    const bases = globs
      .map(glob => picomatch.scan(glob).base)
      .filter(base => base.length > 1 && isVisible(base, policy))
    this.protected = policy.protected
    this.names = new Set(['.git', ...policy.protectedNames].map(name => name.toLowerCase()))
    this.#policy = policy
    this.#isDenied = globs.length > 0 ? picomatch(globs, { dot: true }) : () => false
    this.#roots = [...policy.writable, ...(globs.length > 0 ? [cwd, ...bases] : [])]
    this.#index = new TreeIndex({
      matches: ({ path, name }) => this.names.has(name.toLowerCase()) || this.#isDenied(path),
      // Packages bring instruction files of their own, and are most of many a tree.
      enters: ({ path, name }) => !PACKAGES.includes(name) && !path.includes('/.git/') && !policy.hidden.includes(path),
    })
    this.#maskable = policy.hidden.filter(path => isVisible(dirname(path), policy))
  }

  get isDue(): boolean {
    return performance.now() >= this.#nextSearchAt
  }

  search(): void {
    const started = performance.now()
    const matches = this.#index.scan(this.#roots)
    const named = matches.filter(path => this.names.has(basename(path).toLowerCase()))
    this.#gitParts = new Set(named.filter(path => basename(path) === '.git').flatMap(obeyedBy))
    const found = [...named.filter(path => basename(path) !== '.git'), ...this.#gitParts]
    this.protected = [...this.#policy.protected, ...found.filter(path => accessTo(path, this.#policy) === 'writable')]
    this.hidden = [...this.#roots, ...matches].filter(path => this.#isDenied(path))
    const cost = performance.now() - started
    this.#nextSearchAt = cost < CHEAP_SEARCH_MS ? 0 : performance.now() + cost / SEARCH_SHARE
  }

  isGits(path: string): boolean {
    return this.#gitParts.has(path) || path.includes('/.git/')
  }

  /** Since the last call. A mask falls off a file that is replaced, and a new file has none. */
  lostMasks(): boolean {
    let isLost = false
    for (const path of [...this.#maskable, ...this.hidden]) {
      const entry = entryAt(path)
      const identity = entry && identityOf(entry)
      if (identity && identity !== this.#hiddenIdentities.get(path)) isLost = true
      this.#hiddenIdentities.set(path, identity)
    }
    return isLost
  }
}
