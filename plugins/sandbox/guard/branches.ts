import { createHash } from 'node:crypto'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { privateGit } from '../../../lib/git.ts'
import { isInside } from '../../../lib/real-path.ts'
import type { Processes } from '../../processes/api.ts'
import { ancestorsOf, entryAt, TICK_MS } from '../entries.ts'
import type { Place } from '../folders.ts'
import { lifetimes } from './journal.ts'
import { foldersOf, smallText } from './repositories.ts'
import { childrenOf } from './tree-index.ts'

interface Parts {
  place: Place
  processes: Processes
  writable: string[]
}

/**
 * Whether an instruction file, or its absence, is as on one of the user's own branches. A command can commit any text
 * without touching the file, so a ref counts only if it was written while no command could have done that.
 */
export async function isOnUsersBranch(path: string, { place, processes, writable }: Parts): Promise<boolean> {
  const top = ancestorsOf(path).findLast(folder => entryAt(join(folder, '.git')))
  const repository = top && foldersOf(join(top, '.git'))?.common
  const text = smallText(path)
  if (!repository || path.includes('\n') || (text === undefined && entryAt(path))) return false
  const tips = usersTips(repository, place)
  if (tips.length === 0) return false
  const gitDir = mkdtempSync(join(place.home, 'sandbox/git-'))
  try {
    const git = privateGit({ processes, gitDir, workTree: top, writable })
    const alternates = join(gitDir, 'objects/info/alternates')
    mkdirSync(dirname(alternates))
    writeFileSync(alternates, `${repository}/objects\n`)
    const input = tips.flatMap(tip => [`${tip}^{commit}\n`, `${tip}:${relative(top, path)}\n`]).join('')
    const lines = (await git(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n')
    const versions = lines.filter((_, index) => index % 2 === 1 && !lines[index - 1]?.endsWith(' missing'))
    if (text === undefined) return versions.some(version => version.endsWith(' missing'))
    return [text, text.replaceAll('\r\n', '\n')].some(form => versions.includes(blobId(form)))
  } finally {
    rmSync(gitDir, { recursive: true, force: true })
  }
}

function usersTips(repository: string, place: Place): string[] {
  const exposed = lifetimes(place).filter(({ writable }) => writable.some(root => isInside(root, repository)))
  const files = [join(repository, 'packed-refs'), ...filesUnder(join(repository, 'refs'))].filter(file => {
    const writtenAt = entryAt(file)?.ctimeMs ?? 0
    return !exposed.some(({ start, end }) => writtenAt >= start - TICK_MS && writtenAt <= end + TICK_MS)
  })
  return [...new Set(files.flatMap(file => smallText(file)?.match(/^[0-9a-f]{40}\b/gm) ?? []))]
}

/** Follows no link. */
function filesUnder(folder: string): string[] {
  if (!entryAt(folder)?.isDirectory()) return []
  return childrenOf(folder).flatMap(child =>
    child.isDirectory() ? filesUnder(join(folder, child.name)) : join(folder, child.name),
  )
}

function blobId(text: string): string {
  return createHash('sha1')
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest('hex')
}
