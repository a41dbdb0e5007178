// Brings the changes between two trees to a folder that may have changed too.
import { lstatSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { decodeNames, onDisk } from '../lib/file-names.ts'
import { asFields, type Git } from './git.ts'
import { type Change, changesBetween } from './git-trees.ts'

/**
 * What must change under `root` for it to gain the step from `base` to `tree`, and keep all that it has gained meanwhile.
 * Throws on a conflict. It writes only to `scratch`, where its index is `index`.
 */
export async function mergeInto(
  inRoot: Git,
  { base, tree, root, scratch }: { base: string; tree: string; root: string; scratch: string },
): Promise<Change[]> {
  const git: Git = (args, call) => inRoot(args, { index: join(scratch, 'index'), ...call })
  const baseWith = async (changes: Change[]): Promise<string> => {
    await git(['read-tree', base])
    const paths = changes.map(({ path }) => path)
    return record(git, root, paths)
  }
  const wanted = await changesBetween(git, base, tree)
  const present = await baseWith(wanted)
  if (present === base) return wanted

  const own = new Map((await changesBetween(git, base, present)).map(({ path, after }) => [path, after]))
  const isMade = ({ path, after }: Change): boolean => own.has(path) && own.get(path) === after
  if (wanted.every(isMade)) return []
  const start = wanted.some(isMade) ? await baseWith(wanted.filter(isMade)) : base
  // git would let a renamed file replace one that has the new name.
  const isNameTaken = wanted.some(change => !change.before && own.has(change.path) && !isMade(change))
  const patch = join(scratch, 'changes.patch')
  await git(['diff-tree', '-r', '-p', '--binary', ...(isNameTaken ? [] : ['-M']), `--output=${patch}`, start, tree])
  await git(['read-tree', present])
  await git(['apply', '--whitespace=nowarn', '--cached', '--3way', patch])
  return changesBetween(git, present, (await git(['write-tree'])).trim())
}

/** Brings dscode's index up to date with these paths, and returns its tree. */
export async function record(git: Git, root: string, paths: string[]): Promise<string> {
  const isFile = fileCheck(root)
  const [present, gone] = [paths.filter(isFile), paths.filter(path => !isFile(path) && !path.endsWith('/'))]
  await git(['update-index', '-z', '--force-remove', '--stdin'], { input: asFields(gone) })
  await git(['update-index', '-z', '--add', '--replace', '--stdin'], { input: asFields(present) })
  return (await git(['write-tree'])).trim()
}

/** Whether a path is a file or a link that really lies under the root, with no link on the way to it. */
export function fileCheck(root: string): (path: string) => boolean {
  return path => {
    const file = join(root, path)
    try {
      const entry = lstatSync(onDisk(file))
      const folder = decodeNames(realpathSync.native(onDisk(dirname(file)), 'buffer'))
      return (entry.isFile() || entry.isSymbolicLink()) && folder === dirname(file)
    } catch {
      return false
    }
  }
}
