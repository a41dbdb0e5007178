import { readdirSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { expandHome } from '../../lib/paths.ts'
import { isFile, isFolder, statIfReachable, textOrNothing } from '../../lib/peek.ts'
import { isInside, realOrGiven } from '../../lib/real-path.ts'

/** What git runs, or takes its config from. */
const OBEYED = ['hooks', 'config', 'config.worktree', 'commondir']
const OF_A_WORKTREE = ['commondir', 'gitdir', 'config.worktree']
const MAX_BYTES = 2 ** 20

export interface Repository {
  /** A git folder outside the root, as of a linked worktree or a subfolder, which a commit must write to. */
  shared: string[]
  protected: string[]
}

export function repositoryAt(root: string): Repository {
  const dotGit = join(root, '.git')
  const isLinked = isFile(dotGit)
  const own = isLinked ? linkedFolder(root) : undefined
  if (isLinked && !own) return { shared: [], protected: [dotGit] }
  const common = own ? dirname(dirname(own)) : dotGit
  const ofWorktree = own ? [dotGit, ...OF_A_WORKTREE.map(name => join(own, name))] : []
  return {
    shared: own ? [common] : [],
    protected: [...OBEYED.map(name => join(common, name)), ...ofWorktree, ...namedByConfig(root, common)],
  }
}

/** The top of the repository that `folder` is a subfolder of. */
export function enclosingTop(folder: string): string | undefined {
  let top = folder
  while (!statIfReachable(join(top, '.git'))) {
    if (top === dirname(top)) return undefined
    top = dirname(top)
  }
  return top === folder ? undefined : top
}

/** The repository at `top`, for a session in a subfolder of it. */
export function repositoryAround(top: string): Repository {
  const repository = repositoryAt(top)
  const dotGit = join(top, '.git')
  const isPlain = realOrGiven(dotGit) === dotGit && statIfReachable(join(dotGit, 'objects'))
  const common = isPlain ? dotGit : repository.shared[0]
  if (!common) return repository
  // The sandbox finds submodules and worktrees by their `.git` files, and these lie beyond its search.
  const list = join(common, 'worktrees')
  const worktrees = isFolder(list) ? readdirSync(list) : []
  const ofOthers = worktrees.flatMap(name => OF_A_WORKTREE.map(file => join(list, name, file)))
  return { shared: [common], protected: [...repository.protected, join(common, 'modules'), ...ofOthers] }
}

/** Anyone can write a `.git` file, so it counts only if the repository that it names points back at it. */
function linkedFolder(root: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(smallText(join(root, '.git')))?.[1]
  if (!named) return undefined
  const own = realOrGiven(resolve(root, named.trim()))
  if (isInside(root, own) || basename(dirname(own)) !== 'worktrees') return undefined
  const pointsBack = realOrGiven(resolve(own, smallText(join(own, 'gitdir')).trim())) === join(root, '.git')
  return pointsBack && statIfReachable(join(own, '..', '..', 'objects')) ? own : undefined
}

/** The hooks folder and the included files that a repository's config may keep among the tracked files. */
function namedByConfig(root: string, gitFolder: string): string[] {
  const settings = smallText(join(gitFolder, 'config')).matchAll(
    /^[ \t]*(hookspath|path)[ \t]*=[ \t]*"?([^"#;\r\n]+)/gim,
  )
  return [...settings].map(([, key = '', value = '']) => {
    const path = resolve(key.toLowerCase() === 'path' ? gitFolder : root, expandHome(value.trim()))
    // Husky's `_` folder only forwards to the scripts beside it.
    return path.replace(/\/\.husky\/_$/, '/.husky')
  })
}

function smallText(file: string): string {
  return textOrNothing(file, MAX_BYTES)
}
