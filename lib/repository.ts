// The layout of a user's git repository, as read from its files. Running git there would obey its config.
import { basename, dirname, join, resolve } from 'node:path'
import { ancestorsOf, entryAt, tryRealPath } from './entries.ts'
import { isFolder, textOrNothing } from './peek.ts'
import { isInside, userHome } from './real-path.ts'

export const MAX_GIT_FILE_BYTES = 2 ** 20

/** The folders that a `.git` leads to: the working tree's own, and the one that all its worktrees share. */
export interface GitFolders {
  own: string
  common: string
}

/** The top of the working tree that holds a folder. */
export function topOf(folder: string): string | undefined {
  let top = folder
  while (!entryAt(join(top, '.git'))) {
    if (top === dirname(top)) return undefined
    top = dirname(top)
  }
  return top
}

/** As far up as the model may read from a workspace: the top of its working tree, unless that holds the home. */
export function readableTop(workspace: string): string {
  const top = topOf(workspace)
  return top && !isInside(top, userHome()) ? top : workspace
}

/** The folders from that top down to the workspace. */
export function foldersFromTop(workspace: string): string[] {
  const top = readableTop(workspace)
  return [...new Set([top, ...ancestorsOf(workspace).filter(folder => isInside(top, folder)), workspace])]
}

/** Where git would go from this top. Anyone can write a `.git` file, so that says nothing of whose folders they are. */
export function gitFoldersOf(top: string): GitFolders | undefined {
  const dotGit = join(top, '.git')
  if (entryAt(dotGit)?.isDirectory()) return { own: dotGit, common: dotGit }
  return isFolder(dotGit) ? withCommon(tryRealPath(dotGit)) : foldersNamedBy(gitFileText(dotGit), top)
}

/** The same, for the text of a `.git` file. */
export function foldersNamedBy(text: string, top: string): GitFolders | undefined {
  return withCommon(pathIn(text, /^gitdir: (.+)/, top))
}

/** The folders of this top, if they lie in it or point back at it, as a linked worktree's and a submodule's do. */
export function ownGitFoldersOf(top: string): GitFolders | undefined {
  const folders = gitFoldersOf(top)
  if (!folders || folders.own === join(top, '.git')) return folders
  const { own, common } = folders
  if (isInside(top, own) || !isFolder(join(common, 'objects'))) return undefined
  if (own === common) {
    return pathIn(gitFileText(join(own, 'config')), /^\s*worktree\s*=\s*"?([^"\n]+)/m, own) === top
      ? folders
      : undefined
  }
  return dirname(own) === join(common, 'worktrees') && gitFileOfWorktree(own) === join(top, '.git')
    ? folders
    : undefined
}

/** The top of the main working tree, for the top of one of its linked worktrees. */
export function mainTopOf(top: string): string | undefined {
  const folders = ownGitFoldersOf(top)
  const isLinked = folders && folders.own !== folders.common && basename(folders.common) === '.git'
  return isLinked ? dirname(folders.common) : undefined
}

/** The `.git` file that a folder under `worktrees/` points back at. */
export function gitFileOfWorktree(own: string): string | undefined {
  return pathIn(gitFileText(join(own, 'gitdir')), /^(.+)/, own)
}

/** Empty for anything but a small, regular file. */
export function gitFileText(file: string): string {
  return textOrNothing(file, MAX_GIT_FILE_BYTES)
}

/** The commit that HEAD is at. Undefined before the first one, and where refs or hashes are in a newer format. */
export function headOf({ own, common }: GitFolders): string | undefined {
  const head = gitFileText(join(own, 'HEAD')).trim()
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1]
  const commit = ref ? gitFileText(join(common, ref)).trim() || packedRef(common, ref) : head
  return /^[\da-f]{40}$/.test(commit) ? commit : undefined
}

function packedRef(common: string, ref: string): string {
  const lines = textOrNothing(join(common, 'packed-refs')).split('\n')
  return lines.find(line => line.endsWith(` ${ref}`))?.split(' ')[0] ?? ''
}

function withCommon(own: string | undefined): GitFolders | undefined {
  return own ? { own, common: pathIn(gitFileText(join(own, 'commondir')), /^(.+)/, own) ?? own } : undefined
}

function pathIn(text: string, pattern: RegExp, from: string): string | undefined {
  const target = pattern.exec(text)?.[1]
  return target ? tryRealPath(resolve(from, target.trimEnd())) : undefined
}
