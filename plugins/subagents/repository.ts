import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { textOrNothing } from '../../lib/peek.ts'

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
  const dotGit = join(folder, '.git')
  if (!existsSync(dotGit)) return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder))
  const own = resolve(folder, /^gitdir: (.+)/.exec(contentOf(dotGit))?.[1] ?? '.git')
  const common = resolve(own, contentOf(join(own, 'commondir')))
  if (!existsSync(join(common, 'objects'))) return undefined
  const head = contentOf(join(own, 'HEAD'))
  const ref = /^ref: (refs\/.+)/.exec(head)?.[1]
  const commit = ref ? contentOf(join(common, ref)) || packed(common, ref) : head
  return { top: folder, common, head: /^[\da-f]{40}$/.test(commit) ? commit : undefined }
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

function packed(common: string, ref: string): string {
  const lines = contentOf(join(common, 'packed-refs')).split('\n')
  return lines.find(line => line.endsWith(` ${ref}`))?.split(' ')[0] ?? ''
}

function contentOf(file: string): string {
  return textOrNothing(file).trim()
}
