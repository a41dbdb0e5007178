import { relative } from 'node:path'
import { stepsInCheckout } from '../../lib/agent-files.ts'
import { deepest, isInside, userHome } from '../../lib/real-path.ts'
import type { PathPolicy } from './api.ts'
import { globMatcher } from './rulebook.ts'

/** A process's environment, memory and open files. */
const PROCESS = /^\/proc\/(\d+|self|thread-self|kcore)(\/|$)/
/** `.git` itself and what git obeys in it, for nested repositories, submodules and linked worktrees too. */
const OBEYED_BY_GIT =
  /(^|\/)\.git($|\/(modules\/.+\/|worktrees\/[^/]+\/)?(hooks(\/|$)|(config|config\.worktree|commondir|gitdir)$))/

/** Says where real paths stand in a policy. */
export class PathMap {
  readonly #policy: PathPolicy
  readonly #isDenied: (path: string) => boolean

  constructor(policy: PathPolicy) {
    this.#policy = policy
    this.#isDenied = globMatcher(policy.hiddenGlobs)
  }

  isHidden(path: string): boolean {
    const { hidden, readable } = this.#policy
    if (this.#isScratch(path)) return false
    const depth = deepest(hidden, path)
    return (depth > 0 && depth >= deepest(readable, path)) || PROCESS.test(path) || this.#isDenied(path)
  }

  isReadable(path: string): boolean {
    if (this.#isScratch(path)) return true
    const depth = deepest(this.#policy.readable, path)
    // A home that lies in a system folder is not opened by that.
    const isCovered =
      depth > 0 && (depth >= deepest([userHome()], path) || isInside(this.#policy.readable[0] ?? '', path))
    return isCovered && !this.isHidden(path)
  }

  isWritable(path: string): boolean {
    return deepest(this.#policy.writable, path) > 0 || this.#isScratch(path)
  }

  /** Case is ignored, as it is by the file systems of macOS. */
  isProtected(given: string): boolean {
    const path = given.toLowerCase()
    const { writable, protected: paths, reviewed = [], gitHooks = [], protectedNames } = this.#policy
    if ([...paths, ...reviewed, ...gitHooks].some(entry => isInside(entry.toLowerCase(), path))) return true
    const root = given.slice(0, deepest(writable, given))
    if (!root || this.#isScratch(given)) return false
    const steps = stepsInCheckout(relative(root, given).toLowerCase())
    return OBEYED_BY_GIT.test(path) || protectedNames.some(name => steps.includes(name.toLowerCase()))
  }

  #isScratch(path: string): boolean {
    return this.#policy.scratch !== undefined && isInside(this.#policy.scratch, path)
  }
}
