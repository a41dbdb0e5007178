import { basename, dirname, join } from 'node:path'
import { childrenOf, entryAt, tryRealPath } from '../../../lib/entries.ts'
import { stampOf } from '../../../lib/file-times.ts'
import { gitFoldersOf } from '../../../lib/repository.ts'

/** What git obeys and no diff shows, and the folders that hold it. A `gitfile` is a `.git` that is no folder. */
export type GitPart = 'config' | 'hooks' | 'commondir' | 'gitfile' | 'folder'

/** Those of a working tree, its other worktrees and its submodules, outermost first. The paths need not exist. */
export function gitPartsOf(top: string): [string, GitPart][] {
  const dotGit = join(top, '.git')
  const { own, common } = gitFoldersOf(top) ?? {}
  const gitfile: [string, GitPart][] = own === dotGit ? [] : [[dotGit, 'gitfile']]
  if (!own || !common) return gitfile
  return [...gitfile, ...ofRepository(common), ...(own === common ? [] : ofWorktree(own))]
}

/** `gitPartsOf` for the many repositories that a tree may hold. Most are plain, and then one `stat` shows that their list stands. */
export class NestedRepositories {
  #known = new Map<string, { stamp: string | undefined; parts: [string, GitPart][] }>()

  partsOf(tops: string[], isWritable: (path: string) => boolean): [string, GitPart][] {
    const known = this.#known
    this.#known = new Map()
    return tops.flatMap(top => {
      const dotGit = `${top}/.git`
      const entry = entryAt(dotGit)
      const stamp = entry?.isDirectory() ? stampOf(entry) : undefined
      const earlier = known.get(top)
      const parts = stamp && earlier?.stamp === stamp ? earlier.parts : stamp && plainPartsOf(dotGit)
      if (!parts) return gitPartsOf(top).filter(([path]) => isWritable(path))
      this.#known.set(top, { stamp, parts })
      return parts
    })
  }
}

/** Undefined for a git folder with worktrees, submodules or more config. */
function plainPartsOf(folder: string): [string, GitPart][] | undefined {
  if (childrenOf(folder).some(({ name }) => /^(worktrees|modules|commondir|config\.worktree)$/i.test(name)))
    return undefined
  return [
    [folder, 'folder'],
    [`${folder}/config`, 'config'],
    [`${folder}/hooks`, 'hooks'],
  ]
}

function ofRepository(folder: string): [string, GitPart][] {
  const list = `${folder}/worktrees`
  return [
    ...ofWorktree(folder),
    [`${folder}/config`, 'config'],
    [`${folder}/hooks`, 'hooks'],
    ...(entryAt(list) ? [[list, 'folder'] as [string, GitPart], ...foldersIn(list).flatMap(ofWorktree)] : []),
  ]
}

function ofWorktree(folder: string): [string, GitPart][] {
  if (entryAt(folder)?.isSymbolicLink()) return [[folder, 'folder']]
  return [
    [folder, 'folder'],
    [`${folder}/commondir`, 'commondir'],
    [`${folder}/config.worktree`, 'config'],
    ...ofSubmodules(`${folder}/modules`),
  ]
}

/** A submodule's name may hold slashes, so its folder can lie at any depth. */
function ofSubmodules(folder: string): [string, GitPart][] {
  const entry = entryAt(folder)
  if (!entry?.isDirectory()) return entry ? [[folder, 'folder']] : []
  const isRepository = basename(folder) !== 'modules' && entryAt(`${folder}/HEAD`)
  return isRepository ? ofRepository(folder) : foldersIn(folder).flatMap(ofSubmodules)
}

function foldersIn(folder: string): string[] {
  return childrenOf(folder).flatMap(child => (child.isFile() ? [] : `${folder}/${child.name}`))
}

/** Where a hooks folder, or the hooks in it, are links, as to scripts among the tracked files. */
export function linkedHooks(folder: string): string[] {
  const links = childrenOf(folder).flatMap(child => (child.isSymbolicLink() ? `${folder}/${child.name}` : []))
  return [folder, ...links]
    .flatMap(path => tryRealPath(path) ?? [])
    .filter(real => ![real, dirname(real)].includes(folder))
}
