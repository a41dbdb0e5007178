// Trees in a repository of dscode's own: what differs between two, and how to make a folder follow.
import { createHash } from 'node:crypto'
import { readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { onDisk } from '../lib/file-names.ts'
import type { FileChange } from '../plugins/transactions/api.ts'
import { asFields, fieldsOf, type Git } from './git.ts'

/** A file as git has it, `MODE HASH`, or undefined where there is none. */
export type Version = string | undefined

export interface Change {
  path: string
  before: Version
  after: Version
}

export const hashIn = (version: string): string => version.slice(-40)

export async function changesBetween(git: Git, before: string, after: string): Promise<Change[]> {
  const fields = fieldsOf(await git(['diff-tree', '-r', '-z', '--no-renames', before, after]))
  const changes: Change[] = []
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldHash, newHash] = (fields[at] ?? '').slice(1).split(' ')
    changes.push({ path: fields[at + 1] ?? '', before: version(oldMode, oldHash), after: version(newMode, newHash) })
  }
  return changes
}

export async function setEntries(git: Git, index: string, files: [path: string, version: Version][]): Promise<void> {
  const input = asFields(files.filter(([, version]) => version).map(([path, version]) => `${version}\t${path}`))
  await git(['update-index', '-z', '--index-info'], { index, input })
}

/**
 * Readies the changes for a transaction under `root`. Their contents wait in the empty folder `scratch`. With `converts`
 * they get the line endings that git's settings give their paths, and so no longer match their hashes.
 */
export async function unpack(
  git: Git,
  { changes, root, scratch, converts }: { changes: Change[]; root: string; scratch: string; converts?: boolean },
): Promise<FileChange[]> {
  const index = join(scratch, 'unpacked')
  // Under numbers, since the names may be too long for this place, or differ only in case.
  const nameOf = (path: string, at: number): string => (converts ? path : String(at))
  const folder = converts ? join(scratch, 'files') : scratch
  await setEntries(
    git,
    index,
    changes.map(({ path, after }, at) => [nameOf(path, at), after]),
  )
  await git(['checkout-index', '--all', `--prefix=${folder}/`], { index })
  return changes.map(({ path, after }, at) => {
    const change = { path: join(root, path) }
    if (!after) return change
    const [isLink, isExecutable] = [after.startsWith('120000'), after.startsWith('100755')]
    const file = onDisk(join(folder, nameOf(path, at)))
    const read = (): Buffer => (isLink ? readlinkSync(file, 'buffer') : readFileSync(file))
    return { ...change, isLink, isExecutable, content: converts ? read : () => verified(read(), hashIn(after)) }
  })
}

/** Git does not check what it reads against its name. */
function verified(bytes: Buffer, hash: string): Buffer {
  if (createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === hash) return bytes
  throw new Error('its stored copy is damaged')
}

function version(mode: string | undefined, hash: string | undefined): Version {
  return mode === '000000' ? undefined : `${mode} ${hash}`
}
