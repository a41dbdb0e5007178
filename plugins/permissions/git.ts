import { readFileSync, type Stats, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { contains, expandHome, real } from './places.ts'

/** What git runs, or takes its config from. */
const OBEYED = ['hooks', 'config', 'config.worktree', 'commondir']
const MAX_BYTES = 2 ** 20

export interface Repository {
  /** For a linked worktree, the git folder that it shares, and must write to in order to commit. */
  shared: string[]
  protected: string[]
}

export function repositoryAt(root: string): Repository {
  const dotGit = join(root, '.git')
  const isFile = statIfReachable(dotGit)?.isFile()
  const own = isFile ? linkedFolder(root) : undefined
  if (isFile && !own) return { shared: [], protected: [dotGit] }
  const common = own ? dirname(dirname(own)) : dotGit
  const ofWorktree = own ? [dotGit, ...['commondir', 'gitdir', 'config.worktree'].map(name => join(own, name))] : []
  return {
    shared: own ? [common] : [],
    protected: [...OBEYED.map(name => join(common, name)), ...ofWorktree, ...namedByConfig(root, common)],
  }
}

/** Anyone can write a `.git` file, so it counts only if the repository that it names points back at it. */
function linkedFolder(root: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(smallText(join(root, '.git')))?.[1]
  if (!named) return undefined
  const own = real(resolve(root, named.trim()))
  if (contains(root, own) || basename(dirname(own)) !== 'worktrees') return undefined
  const pointsBack = real(resolve(own, smallText(join(own, 'gitdir')).trim())) === join(root, '.git')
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

/** A pipe in its place would never end. */
function smallText(file: string): string {
  const stats = statIfReachable(file)
  return stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(file, 'utf8') : ''
}

export function statIfReachable(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}
