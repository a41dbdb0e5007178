// What a job is for when nobody names a repository: what the user has before them, as far as a worker can get it.
import { relative } from 'node:path'
import type { Git } from '../../../kit/git.ts'
import { statusOf } from '../../../kit/users-git.ts'
import { usageError } from '../../../lib/errors.ts'
import { shownName } from '../../../lib/file-names.ts'
import { firstFew, shellWord } from '../../../lib/words.ts'
import { type Checkout, commitOf, type Remote } from './checkout.ts'
import { portableUrl } from './repo-url.ts'
import type { Target } from './repos-file.ts'

/** The checkout's remote, at the head of the branch that it follows there. */
export async function followedTarget(checkout: Checkout, workspace: string): Promise<Target & { remote: Remote }> {
  const remote = await checkout.remote()
  if (!remote) {
    const hint = 'Add one with "git remote add origin URL", and push to it.'
    throw usageError(`${checkout.top} has no remote that a worker could clone.`, hint)
  }
  const folder = relative(checkout.top, workspace) || undefined
  return { remote, repo: portableUrl(remote.url), commit: remote.branch, folder }
}

/** The checkout's remote, at `HEAD` or the named commit. Throws if the remote lacks that. */
export async function localTarget(
  checkout: Checkout,
  { workspace, ref, warn }: { workspace: string; ref: string | undefined; warn(text: string): void },
): Promise<Target> {
  const { remote, repo, folder } = await followedTarget(checkout, workspace)
  const name = shellWord(remote.name)
  return checkout.withGit(async git => {
    const commit = await commitOf(git, ref ?? 'HEAD')
    if (!commit) {
      const tips = ref ? await checkout.tipsAt(repo) : []
      const names = [ref, `refs/heads/${ref}`, `refs/tags/${ref}`]
      if (tips.some(tip => names.includes(tip.ref) || tip.hash === ref)) return { repo, commit: ref, folder }
      if (!ref) throw usageError('This repository has no commit yet.', 'Commit your work, and push it.')
      throw usageError(`Found no commit, branch or tag "${ref}".`, `Check the name, or run "git fetch ${name}".`)
    }
    const isTracked = (await git(['rev-list', '--max-count=1', commit, '--not', `--remotes=${remote.name}`])) === ''
    if (!isTracked && !(await isAtRemote(git, { checkout, repo, commit }))) {
      const hint = `Push it with "git push ${name} ${shellWord(ref ?? 'HEAD')}", or name another with --commit.`
      throw usageError(`${remote.name} does not have the commit ${commit.slice(0, 12)}, so no worker can get it.`, hint)
    }
    const changed = ref ? [] : (await statusOf(git, { under: '' })).map(({ path }) => shownName(path))
    if (changed.length > 0) warn(`The worker will not see your uncommitted changes: ${firstFew(changed)}.`)
    return { repo, commit, folder }
  })
}

/** No remote-tracking branch shows a tag, or what was pushed from a clone of one branch. */
async function isAtRemote(
  git: Git,
  { checkout, repo, commit }: { checkout: Checkout; repo: string; commit: string },
): Promise<boolean> {
  const input = (await checkout.tipsAt(repo)).map(({ hash }) => `^${hash}\n`).join('')
  return (await git(['rev-list', '--max-count=1', '--ignore-missing', '--stdin', commit], { input })) === ''
}
