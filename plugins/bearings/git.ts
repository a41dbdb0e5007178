import { relative } from 'node:path'
import type { Git } from '../../kit/git.ts'
import { statusOf, withUsersGit } from '../../kit/users-git.ts'
import type { GitFolders } from '../../lib/repository.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { Dependencies } from './dependencies.ts'

const COMMITS = 5
const MAX_CHARACTERS = 10_000

export interface Changed {
  status: string
  /** From the workspace. */
  path: string
}

export interface Findings {
  /** Undefined if git failed, was too slow or was not asked. */
  changed?: Changed[]
  commits: string[]
}

interface Place {
  top: string
  cwd: string
  folders: GitFolders
}

/** Whatever git finds in time. */
export async function askGit(
  { host, processes, waitMs }: Dependencies,
  { top, cwd, folders }: Place,
  { withChanges }: { withChanges: boolean },
): Promise<Findings> {
  const over = new AbortController()
  const findings: Findings = { commits: [] }
  const asking = withUsersGit({ processes, home: host.home, top, folders, signal: over.signal }, git => {
    const work = [...(withChanges ? [changedFiles(git, relative(top, cwd))] : []), latestCommits(git)]
    return within(waitMs, Promise.allSettled(work.map(async part => Object.assign(findings, await part))))
  })
  if ((await asking.catch(() => {})) === TIMED_OUT) over.abort()
  return { ...findings }
}

/** Undefined if git fails, or is stopped. */
export function askForChanges(
  { host, processes }: Dependencies,
  { top, cwd, folders }: Place,
  signal: AbortSignal,
): Promise<Changed[] | undefined> {
  const ask = async (git: Git): Promise<Changed[] | undefined> => (await changedFiles(git, relative(top, cwd))).changed
  return withUsersGit({ processes, home: host.home, top, folders, signal }, ask).catch(() => undefined)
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
