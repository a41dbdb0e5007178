import { readFileSync, statSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { packageRoot } from '../../lib/package-root.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { PathPolicy } from './api.ts'
import { contains, credentialPaths, expandHome, installedPaths, real, userHome } from './places.ts'
import { type Rights, rootOf } from './rights.ts'

const PROTECTED_NAMES = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'CLAUDE.local.md',
  '.dscode',
  '.claude',
  '.agents',
  '.mcp.json',
]
const PROTECTED_IN_GIT = ['hooks', 'config', 'config.worktree', 'commondir']
const MAX_GIT_CONFIG_BYTES = 2 ** 20

interface Parts {
  host: HostService
  tools: Tools
  rights: Rights
  denyRead: string[]
}

/** Works out each session's path policy. */
export class Paths {
  readonly #parts: Parts
  #machine: { hidden: string[]; installed: string[] } | undefined
  /** Resolved once, so that swapping an added folder for a link later does not move the root. */
  readonly #realRoots = new Map<string, string>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  isHidden(path: string): boolean {
    return this.#survey().hidden.some(secret => contains(secret, path))
  }

  policy(session?: Session): PathPolicy {
    const { host, tools, rights, denyRead } = this.#parts
    const { hidden, installed } = this.#survey()
    const added = rights
      .list('addDirs', session)
      .map(folder => this.#realRoot(folder))
      .filter(folder => !this.isHidden(folder))
    const workspace = session ? rootOf(session).cwd : host.workspace
    const roots = [...this.#ownRoot(session, added), ...added]
    const changeable = roots.filter(root => !contains(root, userHome()))
    const outputs = session ? [real(tools.outputFolder(session.id))] : []
    return {
      writable: rights.preset(session) === 'read-only' ? [] : unique(changeable),
      readable: unique([workspace, ...roots, ...installed, ...outputs]),
      hidden: [...hidden],
      hiddenGlobs: unique([workspace, ...roots].flatMap(root => denyRead.map(glob => absoluteGlob(glob, root)))),
      protected: unique([...changeable.flatMap(protectedIn), ...this.#loadedCode()]).filter(path =>
        changeable.some(root => root !== path && contains(root, path)),
      ),
      protectedNames: [...PROTECTED_NAMES],
    }
  }

  /** A child's folder counts only if its parent could work there too, or it is a worktree that dscode keeps. */
  #ownRoot(session: Session | undefined, added: string[]): string[] {
    if (!session?.parent) return [session?.cwd ?? this.#parts.host.workspace]
    const isInherited = [...this.#ownRoot(session.parent, added), ...added].some(root => contains(root, session.cwd))
    const home = real(this.#parts.host.home)
    if (contains(home, session.cwd)) return session.cwd === home ? [] : [session.cwd]
    return isInherited && (session.cwd === session.parent.cwd || !this.isHidden(session.cwd)) ? [session.cwd] : []
  }

  #loadedCode(): string[] {
    return [packageRoot].map(real)
  }

  #realRoot(folder: string): string {
    const root = this.#realRoots.get(folder) ?? real(folder)
    this.#realRoots.set(folder, root)
    return root
  }

  #survey(): { hidden: string[]; installed: string[] } {
    if (this.#machine) return this.#machine
    const dscodeHome = this.#parts.host.home
    const hidden = credentialPaths(dscodeHome)
    this.#machine = { hidden, installed: installedPaths({ dscodeHome, hidden }) }
    return this.#machine
  }
}

function unique(paths: string[]): string[] {
  return [...new Set(paths)]
}

export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&')
}

/** As in `.gitignore`, a bare name matches at any depth. Its fixed start is made real, as the paths that it meets are. */
export function absoluteGlob(given: string, root: string): string {
  const glob = given.replace(/(?<=.)\/+$/, '')
  const isAnchored = glob.includes('/') || ['~', '.', '..'].includes(glob)
  const steps = (isAnchored ? glob : `**/${glob}`).split('/')
  const firstWild = steps.findIndex(step => /[\\*?[{]/.test(step))
  const rest = firstWild === -1 ? [] : steps.splice(firstWild)
  const start = expandHome(steps.join('/')) || (isAbsolute(glob) ? '/' : '.')
  return join(escapeGlob(real(resolve(root, start))), ...rest)
}

function protectedIn(root: string): string[] {
  const paths = [
    ...PROTECTED_NAMES.map(name => join(root, name)),
    ...PROTECTED_IN_GIT.map(name => join(root, '.git', name)),
    ...namedByGitConfig(root),
  ]
  // Where one is a link, its target is what gets obeyed.
  return paths.flatMap(path => (statIfReachable(path) ? [path, real(path)] : [path]))
}

/** The hooks folder and the included files that a repository's config may keep among the tracked files. */
function namedByGitConfig(root: string): string[] {
  const file = join(root, '.git', 'config')
  const stats = statIfReachable(file)
  if (!stats?.isFile() || stats.size > MAX_GIT_CONFIG_BYTES) return []
  const settings = readFileSync(file, 'utf8').matchAll(/^[ \t]*(hookspath|path)[ \t]*=[ \t]*"?([^"#;\r\n]+)/gim)
  return [...settings].map(([, key = '', value = '']) => {
    const path = resolve(key.toLowerCase() === 'path' ? join(root, '.git') : root, expandHome(value.trim()))
    // Husky's `_` folder only forwards to the scripts beside it.
    return path.replace(/\/\.husky\/_$/, '/.husky')
  })
}

function statIfReachable(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}
