import { relative } from 'node:path'
import type { Git } from '../../kit/git.ts'
import { statusOf, withUsersGit } from '../../kit/users-git.ts'
import type { GitFolders } from '../../lib/repository.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { Dependencies } from './dependencies.ts'

const COMMITS = 5
const MAX_CHARACTERS = 10_000

export interface Findings {
  /** With paths from the workspace. Undefined if git failed or was too slow. */
  changed?: { status: string; path: string }[]
  commits: string[]
}

/** Whatever git finds in time. */
export async function askGit(
  { host, processes, waitMs }: Dependencies,
  { top, cwd, folders }: { top: string; cwd: string; folders: GitFolders },
): Promise<Findings> {
  const over = new AbortController()
  const findings: Findings = { commits: [] }
  const asking = withUsersGit({ processes, home: host.home, top, folders, signal: over.signal }, git => {
    const work = [changedFiles(git, relative(top, cwd)), latestCommits(git)]
    return within(waitMs, Promise.allSettled(work.map(async part => Object.assign(findings, await part))))
  })
  if ((await asking.catch(() => {})) === TIMED_OUT) over.abort()
  return { ...findings }
}

async function changedFiles(git: Git, under: string): Promise<Partial<Findings>> {
  const above = under ? under.length + 1 : 0
  const changed = await statusOf(git, { under })
  return { changed: changed.map(({ status, path }) => ({ status, path: path.slice(above) || './' })) }
}

async function latestCommits(git: Git): Promise<Partial<Findings>> {
  const output = await git(['log', `-${COMMITS}`, '--format=%h %s', '--no-mailmap'], { maxCharacters: MAX_CHARACTERS })
  return { commits: output.split('\n').filter(Boolean) }
}
