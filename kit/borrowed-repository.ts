import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { textOrNothing } from '../lib/peek.ts'
import { gitFoldersOf, headOf, topOf } from '../lib/repository.ts'

/** A user's repository, as read from its files. Running git there would obey its config. */
export interface Repository {
  top: string
  /** The git folder that all its worktrees share. */
  common: string
  /** Undefined before the first commit, and where refs or hashes are in a newer format. */
  head: string | undefined
}

const CONFIG = '[core]\n\trepositoryformatversion = 0\n[user]\n\tname = dscode\n\temail = dscode@localhost\n'

export function repositoryOf(folder: string): Repository | undefined {
  const top = topOf(folder)
  const folders = top && gitFoldersOf(top)
  if (!folders || !existsSync(join(folders.common, 'objects'))) return undefined
  return { top, common: folders.common, head: headOf(folders) }
}

/** Lets a git folder read the repository's history, and follow its ignore rules. Nothing flows the other way. */
export function borrow({ common, head }: Repository, gitDir: string): void {
  for (const name of ['objects/info', 'refs/heads', 'info']) mkdirSync(join(gitDir, name), { recursive: true })
  if (head) writeFileSync(join(gitDir, 'objects/info/alternates'), `${join(common, 'objects')}\n`)
  for (const name of ['shallow', 'info/exclude']) {
    const content = contentOf(join(common, name))
    if (content) writeFileSync(join(gitDir, name), `${content}\n`)
  }
}

/** A repository for the child's own git commands, whose branch starts at the project's HEAD. */
export function createRepository(source: Repository, { gitDir, branch }: { gitDir: string; branch: string }): void {
  borrow(source, gitDir)
  writeFileSync(join(gitDir, 'config'), CONFIG)
  writeFileSync(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`)
  if (source.head) writeFileSync(join(gitDir, 'refs/heads', branch), `${source.head}\n`)
}

function contentOf(file: string): string {
  return textOrNothing(file).trim()
}
