import { basename, dirname } from 'node:path'
import picomatch from 'picomatch'
import { isAgentFileName } from '../../lib/agent-files.ts'
import { entryAt } from '../../lib/entries.ts'
import { matchGlobs } from '../../lib/glob.ts'
import { isInside } from '../../lib/real-path.ts'
import { gitFoldersOf, topOf } from '../../lib/repository.ts'
import { TreeIndex } from '../../lib/tree-index.ts'
import type { PathPolicy } from '../permissions/api.ts'
import { accessTo, isVisible } from './access.ts'
import type { Check, Kind } from './integrity/checker.ts'
import { type GitPart, gitPartsOf, linkedHooks, NestedRepositories } from './integrity/git-parts.ts'
import { Stillness } from './stillness.ts'

/** Each mount slows the start, so the config and hooks of further submodules are only watched. */
const MAX_GIT_MOUNTS = 64
/** A project of these tools gets the user's own downloads. */
const MANIFESTS = ['Cargo.toml', 'go.mod']

type Matcher = (path: string) => boolean

/** Finds on disk what a policy protects, hides or has reviewed. Each list is as of the latest search. */
export class Survey {
  policy: PathPolicy
  /** Whether the sandbox can mount at all. */
  readonly mounted: boolean
  /** The outermost writable folders, less git's own. */
  readonly roots: string[]
  /** The tops of the working trees that the roots lie in. */
  tops: string[] = []
  agentFiles: string[] = []
  /** Folders of git hooks among the tracked files, and what the workspace's own hooks and agent files link to. */
  reviewed: string[] = []
  /** Of every repository that commands can write. */
  gitParts = new Map<string, GitPart>()
  /** The git parts that get a mount: those of the roots' own repositories, and of their submodules. */
  gitMounts: string[] = []
  /** All else that is protected. */
  protected: string[] = []
  /** What `denyRead` and the rules against reading match. */
  hidden: string[] = []
  /** Of those, what the user hides. The rest is still searched and reviewed, or a project could blind the review. */
  secret: string[] = []
  manifests = new Set<string>()
  readonly isWriteDenied: Matcher
  readonly isReadDenied: Matcher
  readonly stillness: Stillness
  readonly #isSecret: Matcher
  readonly #names: Set<string>
  readonly #index: TreeIndex
  readonly #nested = new NestedRepositories()
  readonly #folders: string[]
  readonly #searched: string[]
  #matches: string[] = []

  constructor({ policy, cwd, mounted }: { policy: PathPolicy; cwd: string; mounted: boolean }) {
    const [hiddenGlobs, protectedGlobs] = mounted ? [unreadableGlobs(policy), policy.protectedGlobs ?? []] : [[], []]
    const bases = hiddenGlobs
      .map(glob => picomatch.scan(glob).base)
      .filter(base => base.length > 1 && isVisible(base, policy))
    const tops = policy.writable.flatMap(root => topOf(root) ?? [])
    const gitFolders = tops.flatMap(top => gitFoldersOf(top)?.common ?? [])
    const folders = policy.writable.filter(root => !gitFolders.includes(root))
    this.policy = policy
    this.mounted = mounted
    this.roots = folders.filter(root => !folders.some(other => other !== root && isInside(other, root)))
    this.#folders = folders
    this.isWriteDenied = matchGlobs(protectedGlobs, { dot: true })
    this.isReadDenied = matchGlobs(hiddenGlobs, { dot: true })
    this.#isSecret = matchGlobs(mounted ? policy.hiddenGlobs : [], { dot: true })
    this.#names = new Set(policy.protectedNames.filter(name => !isAgentFileName(name)).map(name => name.toLowerCase()))
    this.#searched = [...folders, ...(hiddenGlobs.length > 0 ? [cwd, ...bases] : [])]
    this.#index = new TreeIndex({
      matches: ({ path, name }) =>
        isNoteworthy(name) ||
        this.#isProtected(path) ||
        this.#isSecret(path) ||
        (this.isReadDenied(path) && !this.isReadDenied(dirname(path))),
      enters: path => !policy.hidden.includes(path) && !this.#isSecret(path),
    })
    this.stillness = new Stillness(this.#index)
  }

  /** How many `stat` calls a search and its check take, roughly. */
  get cost(): number {
    return this.#index.size + this.gitParts.size + this.agentFiles.length
  }

  /** Takes on a policy that differs only in what a running sandbox can follow, as after `git init`. False for any other. */
  adopt(policy: PathPolicy): boolean {
    const fixedPart = ({ protected: _paths, reviewed: _reviewed, gitHooks: _hooks, ...rest }: PathPolicy): string =>
      JSON.stringify(rest)
    if (fixedPart(policy) !== fixedPart(this.policy)) return false
    this.policy = policy
    return true
  }

  /** `isStill`: the folders are known to be as they were, so only what lies outside them is looked at again. */
  search({ isStill = false } = {}): void {
    if (!isStill) {
      this.stillness.noteScan()
      this.#matches = this.#index.scan(this.#searched)
    }
    this.tops = [...new Set(this.#folders.flatMap(root => topOf(root) ?? []))].filter(top =>
      isVisible(top, this.policy),
    )
    const matches = this.#matches
    const isWritable = (path: string): boolean => accessTo(path, this.policy) === 'writable'
    const nested = matches.filter(path => basename(path).toLowerCase() === '.git').map(dirname)
    const own = this.tops.flatMap(gitPartsOf)
    const isOthers = (top: string): boolean => !this.tops.includes(top) && this.roots.some(root => isInside(root, top))
    const others = this.#nested.partsOf(nested.filter(isOthers), isWritable)
    this.gitParts = new Map([...own.filter(([path]) => isWritable(path)), ...others])
    this.gitMounts = own
      .filter(([path, kind]) => isWritable(path) && this.#getsMount(path, kind))
      .map(([path]) => path)
      .slice(0, MAX_GIT_MOUNTS)
    this.agentFiles = matches.filter(path => isAgentFileName(basename(path)))
    this.reviewed = [
      ...(this.policy.reviewed ?? []),
      ...(this.policy.gitHooks ?? []),
      ...own.flatMap(([path, kind]) => (kind === 'hooks' ? linkedHooks(path) : [])),
    ]
    const found = outermost([...this.#searched, ...matches].filter(path => this.#isProtected(path) && isWritable(path)))
    this.protected = [...new Set([...this.policy.protected, ...found])].filter(path => !this.gitParts.has(path))
    const denied = [...this.#searched, ...matches].filter(path => this.isReadDenied(path))
    this.hidden = outermost(denied)
    this.secret = denied.filter(path => this.#isSecret(path))
    this.manifests = new Set(matches.map(path => basename(path)).filter(name => MANIFESTS.includes(name)))
  }

  #isProtected(path: string): boolean {
    return (this.#names.size > 0 && this.#names.has(basename(path).toLowerCase())) || this.isWriteDenied(path)
  }

  /** Another worktree's files get none, since `git worktree remove` must delete them. */
  #getsMount(path: string, kind: GitPart): boolean {
    if (this.policy.protected.includes(path)) return true
    return kind !== 'folder' && !path.includes('/worktrees/') && entryAt(path) !== undefined
  }
}

/** All the globs whose matches commands may not read. */
export function unreadableGlobs({ hiddenGlobs, maskedGlobs = [] }: PathPolicy): string[] {
  return [...hiddenGlobs, ...maskedGlobs]
}

/** What the integrity checker is to look at, for sandboxes with these surveys. */
export function checkOf(surveys: Survey[]): Pick<Check, 'watched' | 'trees'> {
  const watched = new Map<string, Kind>()
  for (const survey of surveys) {
    for (const [path, kind] of survey.gitParts) watched.set(path, kind)
    // A file that a deny rule matches only once it exists may be the user's, and is no danger where it lies.
    const checked = survey.protected.filter(path => !survey.isWriteDenied(path))
    for (const path of checked) watched.set(path, survey.mounted ? 'mountable' : 'unmounted')
  }
  return { watched, trees: surveys.flatMap(({ policy, tops }) => [...policy.writable, ...tops]) }
}

function isNoteworthy(name: string): boolean {
  return isAgentFileName(name) || name.toLowerCase() === '.git' || MANIFESTS.includes(name)
}

function outermost(paths: string[]): string[] {
  const all = new Set(paths)
  return paths.filter(path => !all.has(dirname(path)))
}
