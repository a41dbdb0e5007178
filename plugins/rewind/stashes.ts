// A stash that a turn pops is in the working tree and nowhere else, so a rewind must leave its files.
import { join, relative } from 'node:path'
import { fieldsOf } from '../../kit/git.ts'
import { textOrNothing } from '../../lib/peek.ts'
import { ownGitFoldersOf, topOf } from '../../lib/repository.ts'
import type { Snapshots } from './snapshots.ts'

const STASH_IN_LOG = /^[0-9a-f]{40} ([0-9a-f]{40}) /gm

function repositoryAround(root: string): { top: string; common: string } | undefined {
  const top = topOf(root)
  const folders = top && ownGitFoldersOf(top)
  return folders ? { top, common: folders.common } : undefined
}

/** The commits that `git stash list` would show. */
export function stashesOf(root: string): string[] {
  const repository = repositoryAround(root)
  const log = repository ? textOrNothing(join(repository.common, 'logs/refs/stash')) : ''
  return [...log.matchAll(STASH_IN_LOG)].map(([, commit = '']) => commit)
}

/** The files of those `earlier` stashes that have left the list, from the workspace's root. */
export async function unstashedFiles({ root, git }: Snapshots, earlier: string[] = []): Promise<Set<string>> {
  const repository = earlier.length > 0 ? repositoryAround(root) : undefined
  if (!repository) return new Set()
  const remaining = new Set(stashesOf(root))
  const call = { alternates: [join(repository.common, 'objects')] }
  // A stash has its untracked files in a third parent, which most have not.
  const listings = earlier
    .filter(commit => !remaining.has(commit))
    .flatMap(commit => [
      ['diff-tree', '-r', '-z', '--name-only', `${commit}^1`, commit],
      ['ls-tree', '-r', '-z', '--name-only', `${commit}^3`],
    ])
  const paths: string[][] = []
  for (const args of listings) paths.push(await git(args, call).then(fieldsOf, () => []))
  return new Set(paths.flat().map(path => relative(root, join(repository.top, path))))
}
