import { basename, dirname, join } from 'node:path'
import { childrenOf, entryAt, tryRealPath } from '../../../lib/entries.ts'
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
