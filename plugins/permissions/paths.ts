import { dirname, join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { AGENT_FILE_NAMES } from '../../lib/agent-files.ts'
import { entryAt } from '../../lib/entries.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { below } from '../../lib/paths.ts'
import { statIfReachable } from '../../lib/peek.ts'
import { isInside, realOrGiven, userHome } from '../../lib/real-path.ts'
import { topOf } from '../../lib/repository.ts'
import { rootOf } from '../../lib/root-session.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { AddedRule, PathPolicy } from './api.ts'
import { repositoryAt } from './git.ts'
import { absoluteGlobs } from './globs.ts'
import { credentialPaths, installedPaths } from './places.ts'
import type { Rights } from './rights.ts'
import { pathPatterns } from './rule.ts'

interface Dependencies {
  host: HostService
  tools: Tools
  rights: Rights
  denyRead: string[]
  /** What the loaded plugins import. */
  imports: string[]
}

/** Works out each session's path policy. */
export class Paths {
  readonly #deps: Dependencies
  #machine: { hidden: string[]; installed: string[] } | undefined
  #code: string[] | undefined

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  isHidden(path: string): boolean {
    return this.#survey().hidden.some(secret => isInside(secret, path))
  }

  policy(session?: Session, alsoIn: string[] = []): PathPolicy {
    const { host, tools, rights, denyRead } = this.#deps
    const { hidden, installed } = this.#survey()
    // Added folders were real paths when given, so one that has since become a link no longer counts.
    const added = [...rights.list('addDirs', session), ...alsoIn].filter(
      folder => realOrGiven(folder) === folder && !this.isHidden(folder),
    )
    const workspace = session ? rootOf(session).cwd : host.workspace
    const own = this.#ownRoot(session, added)
    const roots = [...own, ...added]
    // Git must see the whole tree, or it would take every file beyond the workspace for deleted.
    const tops = own.flatMap(root => this.#topAbove(root))
    const repositories = unique([...roots, ...tops]).map(repositoryAt)
    // A worktree of dscode's takes its history from the project's repository.
    const project = own.includes(workspace) ? [] : [workspace, ...this.#topAbove(workspace)]
    const inSight = unique([workspace, ...roots, ...tops, ...project])
    const history = project.flatMap(root => repositoryAt(root).gitFolders)
    const shared = repositories
      .flatMap(({ gitFolders }) => gitFolders)
      .filter(folder => !roots.some(root => isInside(root, folder)))
    const changeable = [...roots, ...shared].filter(root => !isInside(root, userHome()))
    const within = (paths: string[]): string[] =>
      unique(paths).filter(path => changeable.some(root => root !== path && isInside(root, path)))
    const outputs = session ? [realOrGiven(tools.outputFolder(session.id))] : []
    const denials = rights.addedRules('deny', session)
    const globsOf = (use: 'read' | 'write', rules: Pick<AddedRule, 'rule'>[]): string[] =>
      pathPatterns(
        use,
        rules.map(({ rule }) => rule),
      ).flatMap(glob => absoluteGlobs(glob, session?.cwd ?? workspace))
    const ownDenials = rights.ownRules('deny', session).map(rule => ({ rule, label: rule }))
    const protectedBy = Object.fromEntries(
      [...ownDenials, ...denials].flatMap(denial => globsOf('write', [denial]).map(glob => [glob, denial.label])),
    )
    return {
      writable: rights.preset(session) === 'read-only' ? [] : unique(changeable),
      readable: unique([...inSight, ...shared, ...history, ...installed, ...outputs]),
      hidden: [...hidden],
      hiddenGlobs: unique([
        ...inSight.flatMap(root => denyRead.flatMap(glob => absoluteGlobs(glob, root))),
        ...globsOf(
          'read',
          denials.filter(({ isProjects }) => !isProjects),
        ),
      ]),
      maskedGlobs: unique(
        globsOf(
          'read',
          denials.filter(({ isProjects }) => isProjects),
        ),
      ),
      protected: within([...repositories.flatMap(repository => repository.protected), ...this.#loadedCode()]),
      protectedNames: [...AGENT_FILE_NAMES],
      protectedGlobs: Object.keys(protectedBy),
      protectedBy,
      reviewed: within(roots.flatMap(root => AGENT_FILE_NAMES.flatMap(name => targetOf(below(root, name))))),
      gitHooks: within(repositories.flatMap(({ hooks }) => hooks)),
    }
  }

  /** A child's folder counts only if its parent could work there too, or it is a worktree that dscode keeps. */
  #ownRoot(session: Session | undefined, added: string[]): string[] {
    if (!session?.parent) return [session?.cwd ?? this.#deps.host.workspace]
    const isInherited = [...this.#ownRoot(session.parent, added), ...added].some(root => isInside(root, session.cwd))
    const home = realOrGiven(this.#deps.host.home)
    if (isInside(home, session.cwd)) return session.cwd === home ? [] : [session.cwd]
    return isInherited && (session.cwd === session.parent.cwd || !this.isHidden(session.cwd)) ? [session.cwd] : []
  }

  /** The top of the repository above a root, unless that would lay open the home or a hidden folder. */
  #topAbove(root: string): string[] {
    const top = topOf(root)
    if (!top || top === root || isInside(top, userHome())) return []
    const isManaged = dirname(dirname(top)) === join(realOrGiven(this.#deps.host.home), 'worktrees')
    return isManaged || !this.isHidden(top) ? [top] : []
  }

  #loadedCode(): string[] {
    const { overlayFiles, moduleFiles, workspace } = this.#deps.host
    // The project's own overlay has its pin, and git must be able to rewrite it.
    const patches = overlayFiles.filter(file => file !== join(workspace, '.dscode/config.yml'))
    this.#code ??= [packageRoot, ...patches, ...moduleFiles.values(), ...this.#deps.imports].flatMap(withTarget)
    return this.#code
  }

  #survey(): { hidden: string[]; installed: string[] } {
    if (this.#machine) return this.#machine
    const dscodeHome = this.#deps.host.home
    const hidden = credentialPaths(dscodeHome)
    this.#machine = { hidden, installed: installedPaths({ dscodeHome, hidden }) }
    return this.#machine
  }
}

function unique(paths: string[]): string[] {
  return [...new Set(paths)]
}

/** Where a protected path is a link, its target is what gets obeyed. */
function withTarget(path: string): string[] {
  return statIfReachable(path) ? [path, realOrGiven(path)] : [path]
}

function targetOf(path: string): string[] {
  return entryAt(path)?.isSymbolicLink() ? [realOrGiven(path)] : []
}
