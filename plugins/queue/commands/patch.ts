// Applies a patch that anyone may have written to the user's files, all or nothing.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Git } from '../../../kit/git.ts'
import { mergeInto, record } from '../../../kit/git-merge.ts'
import { type Change, changesBetween, unpack } from '../../../kit/git-trees.ts'
import { DscodeError, messageOf } from '../../../lib/errors.ts'
import { shownName } from '../../../lib/file-names.ts'
import { isInside, realOrGiven } from '../../../lib/real-path.ts'
import { shellWord } from '../../../lib/words.ts'
import type { Transactions } from '../../transactions/api.ts'
import { type Checkout, commitOf } from './checkout.ts'

const SUBMODULE = '160000'

export interface Patching {
  checkout: Checkout
  transactions: Transactions
  /** dscode's home, which may lie in the checkout. */
  home: string
  /** A command line, for the user who must go on by hand. */
  printsPatch: string
  /** The checkout's name for the job's repository. */
  remote: string
  base: string
  patch: Buffer
}

/** Gives the paths that it changed, which are none if the files have the patch already. */
export function applyPatch(patching: Patching): Promise<string[]> {
  const { checkout, transactions, printsPatch, patch } = patching
  const root = checkout.top
  return checkout.withGit(async (usersGit, gitDir) => {
    const scratch = join(gitDir, 'patching')
    const file = join(scratch, 'job.patch')
    mkdirSync(scratch)
    writeFileSync(file, patch)
    const git: Git = (args, call) => usersGit(args, { index: join(scratch, 'index'), ...call })
    const { base, tree } = await treesOf(git, patching, file)
    const wanted = await changesBetween(git, base, tree)
    for (const change of wanted) requireOrdinary(change, patching)

    const paths = wanted.map(({ path }) => path)
    const transaction = await transactions.begin()
    transaction.watch(paths.map(path => join(root, path)))
    const changes = await mergeInto(git, { base, tree, root, scratch }).catch(async error => {
      if (await canBeUndone(git, { base, tree, root, paths, file })) return []
      const message = `The patch conflicts with your files, so nothing was changed.\n${conflictsIn(messageOf(error))}\n`
      const hint = `To settle that by hand, commit your work and run: ${printsPatch} | git apply --3way`
      throw new DscodeError('PATCH_CONFLICTS', { message: message + hint })
    })
    if (changes.length === 0) return []
    const files = await unpack(git, { changes, root, scratch, converts: true })
    transaction.commit({ what: "the applying of a job's patch", changes: files, tidyBelow: root })
    return changes.map(({ path }) => shownName(path))
  })
}

/** git refuses a path that leads out of the tree, into a `.git`, or through a link. */
async function treesOf(git: Git, { base, remote }: Patching, file: string): Promise<{ base: string; tree: string }> {
  if (!(await commitOf(git, base))) {
    const message = `This checkout lacks the commit that the job started from, so nothing was changed.`
    throw new DscodeError('COMMIT_MISSING', { message, hint: `Run "git fetch ${shellWord(remote)} ${base}" first.` })
  }
  await git(['read-tree', base])
  const before = (await git(['write-tree'])).trim()
  await git(['apply', '--whitespace=nowarn', '--cached', file]).catch(error => {
    throw refusal(messageOf(error))
  })
  return { base: before, tree: (await git(['write-tree'])).trim() }
}

function requireOrdinary({ path, before, after }: Change, { checkout, home }: Patching): void {
  if (before?.startsWith(SUBMODULE) || after?.startsWith(SUBMODULE)) {
    throw refusal(`It changes the submodule ${shownName(path)}, which only git can do. Use "queue show --patch".`)
  }
  const guarded = [checkout.folders.common, realOrGiven(home)].filter(folder => isInside(checkout.top, folder))
  if (guarded.some(folder => isInside(folder.toLowerCase(), join(checkout.top, path).toLowerCase()))) {
    throw refusal(`${shownName(path)} is among git's or dscode's own files.`)
  }
}

function refusal(reason: string): DscodeError {
  return new DscodeError('PATCH_REFUSED', { message: `The patch is refused, and nothing was changed. ${reason}` })
}

/** So it was applied, and the files have been edited since. */
async function canBeUndone(
  git: Git,
  { base, tree, root, paths, file }: { base: string; tree: string; root: string; paths: string[]; file: string },
): Promise<boolean> {
  await git(['diff-tree', '-r', '-p', '--binary', '-M', `--output=${file}`, base, tree])
  await git(['read-tree', base])
  await record(git, root, paths)
  return git(['apply', '--cached', '--check', '--reverse', file]).then(
    () => true,
    () => false,
  )
}

/** git also tells of the files that it merged, which would read as if they had been changed. */
function conflictsIn(complaint: string): string {
  const named = [...complaint.matchAll(/^U (.+)|error: (?!patch failed|repository lacks)(.+)/gm)].map(
    ([, path, fault]) => path ?? fault,
  )
  return named.map(line => `  ${line}`).join('\n') || complaint
}
