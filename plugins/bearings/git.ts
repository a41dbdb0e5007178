import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { fieldsOf, type Git, privateGit } from '../../kit/git.ts'
import { usersGitFile } from '../../lib/git-files.ts'
import { type GitFolders, gitFileText } from '../../lib/repository.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { Dependencies } from './dependencies.ts'

const COMMITS = 5
const MAX_CHARACTERS = 10_000

interface Repository {
  top: string
  cwd: string
  folders: GitFolders
  head: string | undefined
}

export interface Findings {
  /** With paths from the workspace. Undefined if git failed or was too slow. */
  changed?: { status: string; path: string }[]
  commits: string[]
}

/** Whatever git finds in time. It reads the user's index and objects, but obeys none of their config and writes nothing. */
export async function askGit({ host, processes, waitMs }: Dependencies, repository: Repository): Promise<Findings> {
  const { top, folders, head } = repository
  const parent = join(host.home, 'cache/bearings')
  mkdirSync(parent, { recursive: true, mode: 0o700 })
  const gitDir = mkdtempSync(`${parent}/`)
  const late = new AbortController()
  const findings: Findings = { commits: [] }
  try {
    const git = privateGit({ processes, gitDir, workTree: top, writable: [], signal: late.signal })
    if (head) writeFileSync(join(gitDir, 'HEAD'), `${head}\n`)
    for (const name of ['shallow', 'info/exclude']) {
      const text = gitFileText(join(folders.common, name))
      if (text) writeFileSync(join(gitDir, name), text)
    }
    const work = [changedFiles(git, repository), latestCommits(git, repository)]
    const done = Promise.allSettled(work.map(async part => Object.assign(findings, await part)))
    if ((await within(waitMs, done)) === TIMED_OUT) late.abort()
    return { ...findings }
  } finally {
    rmSync(gitDir, { recursive: true, force: true })
  }
}

async function changedFiles(git: Git, { top, cwd, folders, head }: Repository): Promise<Partial<Findings>> {
  const { own, common } = folders
  // Without the commit, every tracked file would seem to be new.
  if (!head && /^\s*(objectformat|refstorage)\b/im.test(gitFileText(join(common, 'config')))) return {}
  const ignoresModes = /^\s*filemode\s*=\s*false/im.test(gitFileText(join(common, 'config')))
  // Git would enter a submodule to see whether it has changes, and obey its config.
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all']
  const output = await git(['--no-optional-locks', ...status, '--', relative(top, cwd) || '.'], {
    index: join(own, 'index'),
    alternates: [join(common, 'objects')],
    config: { 'core.excludesFile': usersGitFile('ignore', common), 'core.fileMode': String(!ignoresModes) },
  })
  const above = top === cwd ? 0 : relative(top, cwd).length + 1
  return {
    changed: fieldsOf(output).map(line => ({ status: line.slice(0, 2).trim(), path: line.slice(3 + above) || './' })),
  }
}

async function latestCommits(git: Git, { folders, head }: Repository): Promise<Partial<Findings>> {
  if (!head) return {}
  const call = { alternates: [join(folders.common, 'objects')], maxCharacters: MAX_CHARACTERS }
  const output = await git(['log', `-${COMMITS}`, '--format=%h %s', '--no-mailmap', head, '--'], call)
  return { commits: output.split('\n').filter(Boolean) }
}
