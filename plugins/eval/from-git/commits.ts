// The commits of a user's history, and what each of them changes.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { asFields, fieldsOf, type Git } from '../../../kit/git.ts'
import { type Change, changesBetween } from '../../../kit/git-trees.ts'
import { isTestFile } from '../../../lib/test-files.ts'

export interface Commit {
  hash: string
  /** Empty for the first commit, and the oldest of a shallow clone. */
  parent: string
  subject: string
  message: string
}

export interface Changes {
  tests: Change[]
  /** All the rest, docs included. */
  others: Change[]
}

const PROSE = /\.(md|rst|adoc)$|(^|\/)(README|CHANGE(S|LOG)|HISTORY|NEWS|AUTHORS|LICENSE)(\.txt)?$/
const isSubmodule = (version: string | undefined): boolean => version?.startsWith('160000') ?? false

/** Newest first, without merges. `under` is a folder that they must touch. */
export async function recentCommits(git: Git, { limit, under }: { limit: number; under: string }): Promise<Commit[]> {
  const format = '--format=%H%x00%P%x00%s%x00%B'
  const fields = fieldsOf(
    await git(['log', '-z', '--no-merges', `-${limit}`, format, 'HEAD', '--', ...(under ? [under] : [])]),
  )
  return Array.from({ length: fields.length / 4 }, (_, index) => {
    const [hash = '', parent = '', subject = '', message = ''] = fields.slice(index * 4, index * 4 + 4)
    return { hash, parent, subject, message: message.trim() }
  })
}

/** What a commit changes, or why it can make no task. */
export async function changesOf(git: Git, { hash, parent, message }: Commit): Promise<Changes | string> {
  if (!parent) return 'it has no parent here'
  if (!message) return 'it has no message'
  const changes = await changesBetween(git, parent, hash)
  const tests = changes.filter(({ path }) => isTestFile(path))
  const others = changes.filter(({ path }) => !isTestFile(path))
  if (!tests.some(({ after }) => after)) return 'it adds or changes no test'
  if (others.every(({ path }) => PROSE.test(path))) return 'it changes no code'
  if (changes.some(({ before, after }) => isSubmodule(before) || isSubmodule(after))) return 'it changes a submodule'
  return { tests, others }
}

/** Writes files of a commit to a new folder, with nothing of git's beside them. */
export async function exportFiles(
  git: Git,
  { commit, to, scratch, keeps }: { commit: string; to: string; scratch: string; keeps(path: string): boolean },
): Promise<void> {
  const index = join(scratch, 'export-index')
  mkdirSync(to, { recursive: true })
  await git(['read-tree', commit], { index })
  const paths = fieldsOf(await git(['ls-files', '-z'], { index })).filter(keeps)
  await git(['checkout-index', '-z', '--stdin', `--prefix=${to}/`], { index, input: asFields(paths) })
}
