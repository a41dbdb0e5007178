// What there is to review, as the difference between two trees of git's.
import { join, relative } from 'node:path'
import { asFields, fieldsOf, type Git } from '../../kit/git.ts'
import { statusOf } from '../../kit/users-git.ts'
import { entryAt } from '../../lib/entries.ts'
import { DscodeError, usageError } from '../../lib/errors.ts'
import { onDisk } from '../../lib/file-names.ts'
import type { Review, ReviewRequest } from './api.ts'

const MAX_FILE_BYTES = 1_000_000
const MAX_DIFF_CHARACTERS = 10_000_000

export interface FileDiff {
  /** From the workspace. */
  file: string
  /** What became of it, unless it was only edited. */
  fate?: string
  /** The hunks of a unified diff. */
  hunks: string
}

export interface Changes extends Pick<Review, 'subject' | 'prefix' | 'skipped'> {
  diffs: FileDiff[]
  /** The commit under review, whose files may differ from those on disk. */
  commit?: string
  /** How many lines a file has after the change. Undefined if there is no such file. */
  linesOf(file: string): Promise<number | undefined>
}

interface Place {
  git: Git
  scratch: string
  top: string
  cwd: string
  isHidden(path: string): boolean
}

export async function changesToReview(place: Place, request: ReviewRequest): Promise<Changes> {
  const { git, top, cwd } = place
  const prefix = top === cwd ? '' : `${relative(top, cwd)}/`
  const skipped: Changes['skipped'] = []
  const skip = (path: string, why: string): void => void skipped.push({ file: path.slice(prefix.length), why })
  const { before, subject, commit } = await startOf(git, request)
  const after = commit ?? (await workingTree(place, { before, prefix, skip }))
  const diffs: FileDiff[] = []
  for (const { path, fate, patch } of await patchesBetween(git, { before, after, prefix })) {
    const start = patch.indexOf('\n@@ ')
    if (place.isHidden(join(top, path))) skip(path, 'the model may not read it')
    else if (start === -1 && patch.includes('\nBinary files ')) skip(path, 'it is binary')
    else diffs.push({ file: path.slice(prefix.length), fate, hunks: start === -1 ? '' : patch.slice(start + 1) })
  }

  async function linesOf(file: string): Promise<number | undefined> {
    const text = await git(['cat-file', 'blob', `${after}:${prefix}${file}`]).catch(() => undefined)
    return text === undefined ? undefined : text.split('\n').length - (/(^|\n)$/.test(text) ? 1 : 0)
  }

  return { subject, prefix, skipped, diffs, commit, linesOf }
}

async function startOf(
  git: Git,
  { base, commit, focus }: ReviewRequest,
): Promise<{ before: string; subject: string; commit?: string }> {
  const nothing = async (): Promise<string> =>
    (await git(['hash-object', '-w', '-t', 'tree', '--stdin'], { input: '' })).trim()
  if (base && commit) throw usageError('Give either --base or --commit, not both.')
  if (focus && !base && !commit && (await commitNamed(git, focus))) {
    throw usageError(
      `"${focus}" is a branch or commit.`,
      'Put --base or --commit before it, or say more of what to look for.',
    )
  }
  if (commit) {
    const hash = await requireCommit(git, [commit])
    // The object names its parent even where a shallow clone lacks that.
    const [header = ''] = (await git(['cat-file', 'commit', hash])).split('\n\n')
    const parent = /^parent (\w+)$/m.exec(header)?.[1]
    if (parent && !(await commitNamed(git, parent))) throw tooShallow(`the parent of ${commit}`)
    return { before: parent ?? (await nothing()), subject: `commit ${hash.slice(0, 12)}`, commit: hash }
  }
  if (!base) return { before: (await commitNamed(git, 'HEAD')) ?? (await nothing()), subject: 'the uncommitted work' }
  // A checkout for CI has only the remote's branches.
  const tip = await requireCommit(git, [base, `origin/${base}`])
  const fork = await git(['merge-base', tip, 'HEAD']).catch(() => '')
  if (!fork) throw tooShallow(`a commit that HEAD and ${base} share`)
  return { before: fork.trim(), subject: `the changes since ${base}` }
}

async function commitNamed(git: Git, name: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]
  return (await git(args).catch(() => undefined))?.trim()
}

async function requireCommit(git: Git, names: string[]): Promise<string> {
  for (const name of names) {
    const hash = await commitNamed(git, name)
    if (hash) return hash
  }
  throw usageError(`This repository has no branch or commit "${names[0]}".`, 'Check its name, or fetch it.')
}

function tooShallow(what: string): DscodeError {
  const hint = 'If it is a shallow clone, fetch more history: git fetch --unshallow'
  return new DscodeError('REVIEW_HISTORY', { message: `This repository lacks ${what}.`, hint })
}

/** The files as they are on disk, untracked ones too. */
async function workingTree(
  { git, scratch, top, isHidden }: Place,
  { before, prefix, skip }: { before: string; prefix: string; skip(path: string, why: string): void },
): Promise<string> {
  const listed = await statusOf(git, { under: prefix, listsAll: true })
  const paths = new Set(listed.map(({ path }) => path))
  const staged = new Set(listed.filter(({ status }) => /^[MA][MD]$/.test(status)).map(({ path }) => path))
  const wanted = [...paths].filter(path => {
    const file = join(top, path)
    if (isHidden(file)) skip(path, 'the model may not read it')
    else if (path.endsWith('/')) skip(path, 'it is a repository of its own')
    else if ((entryAt(onDisk(file))?.size ?? 0) > MAX_FILE_BYTES) skip(path, 'it is over 1 MB')
    else return true
    return false
  })
  const isGone = (path: string): boolean => entryAt(onDisk(join(top, path)))?.isDirectory() ?? true
  const index = join(scratch, 'reviewed')
  if (await commitNamed(git, 'HEAD')) await git(['read-tree', 'HEAD'], { index })
  await git(['update-index', '-z', '--force-remove', '--stdin'], { index, input: asFields(wanted.filter(isGone)) })
  await git(['update-index', '-z', '--add', '--replace', '--stdin'], {
    index,
    input: asFields(wanted.filter(path => !isGone(path))),
  })
  const differing = new Set(fieldsOf(await git(['diff-index', '--cached', '-z', '--name-only', before], { index })))
  for (const path of wanted)
    if (staged.has(path) && !differing.has(path)) skip(path, 'its staged change is undone on disk')
  return (await git(['write-tree', '--missing-ok'], { index })).trim()
}

/** A patch quotes its file's name in ways of its own, so the names come from a listing in the same order. */
async function patchesBetween(
  git: Git,
  { before, after, prefix }: { before: string; after: string; prefix: string },
): Promise<{ path: string; fate?: string; patch: string }[]> {
  const diff = (flags: string[], maxCharacters?: number): Promise<string> =>
    git(['diff-tree', '-r', '-M', ...flags, before, after, '--', prefix || '.'], { maxCharacters })
  const text = await diff(['-p', '-U5'], MAX_DIFF_CHARACTERS)
  if (text.length === MAX_DIFF_CHARACTERS) {
    throw usageError('The diff is over 10 MB.', 'Review one commit at a time, or one folder with --cwd.')
  }
  const patches = text.split(/(?<=\n)(?=diff --git )/)
  const fields = fieldsOf(await diff(['-z', '--name-status']))
  const files = []
  for (let status = fields.shift(); status; status = fields.shift()) {
    const from = status.startsWith('R') ? fields.shift()?.slice(prefix.length) : undefined
    // A file that becomes a link is shown as one deleted and one added.
    const patch = patches.splice(0, status === 'T' ? 2 : 1).at(-1) ?? ''
    files.push({
      path: fields.shift() ?? '',
      fate: from ? `renamed from ${from}` : { A: 'new', D: 'deleted' }[status],
      patch,
    })
  }
  return files
}
