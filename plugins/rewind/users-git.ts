// What the user's own repository ignores and tracks, as read from its files. Running git there would obey its config.

import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { ALWAYS_REBUILT } from '../../kit/git.ts'
import { entryAt, tryRealPath } from '../../lib/entries.ts'
import { usersGitFile } from '../../lib/git-files.ts'
import { matchGlobs } from '../../lib/glob.ts'
import { textOrNothing } from '../../lib/peek.ts'
import { isInside } from '../../lib/real-path.ts'
import { ownGitFoldersOf, topOf } from '../../lib/repository.ts'
import { lineage } from './disk.ts'
import { type IndexEntry, readIndex } from './index-file.ts'

export interface UsersRepository {
  top: string
  /** The git folder that its worktrees share, and the folder of objects in that. */
  common: string
  objects: string
  /** What it tracks in the workspace, with paths from the workspace's root. */
  entries: IndexEntry[]
  /** When its index was written. */
  writtenAt: number
  fromRoot(pathFromTop: string): string
  fromTop(pathFromRoot: string): string
}

const SUBMODULE = 0o160000
/** A command may have written the index. */
const NOT_A_PATH = /(^|\/)(\.{0,2}|\.git)(\/|$)/i

/** The ignore rules from outside the workspace, the weakest first. Git itself finds the `.gitignore` files inside. */
export function outerIgnoreRules(root: string): string[] {
  const folders = lineage(root)
  const depth = folders.findIndex(folder => existsSync(join(folder, '.git')))
  const top = folders[depth] ?? root
  const above = folders.slice(1, depth + 1).reverse()
  const rules = [
    rulesIn(usersGitFile('ignore'), relative(top, root)),
    rulesIn(join(top, '.git/info/exclude'), relative(top, root)),
    ...above.map(folder => rulesIn(join(folder, '.gitignore'), relative(folder, root))),
  ]
  // A repository of dotfiles ignores everything, which says nothing about a project that lies below it.
  return [...ALWAYS_REBUILT, ...rules.filter(list => top === root || !list.includes('*')).flat()]
}

/** The repository that holds the workspace, and the submodules in the workspace. */
export function usersRepositories(root: string, top = topOf(root)): UsersRepository[] {
  const folders = top && ownGitFoldersOf(top)
  if (!folders) return []
  const index = join(folders.own, 'index')
  const writtenAt = entryAt(index)?.mtimeMs ?? 0
  const [above, below] = isInside(top, root) ? [asPrefix(relative(top, root)), ''] : ['', asPrefix(relative(root, top))]
  const fromRoot = (path: string): string => below + path.slice(above.length)
  const fromTop = (path: string): string => above + path.slice(below.length)
  const entries = readIndex(index).filter(({ path }) => path.startsWith(above) && !NOT_A_PATH.test(path))
  for (const entry of entries) entry.path = fromRoot(entry.path)
  const submodules = entries
    .filter(({ mode, isOrdinary }) => mode === SUBMODULE && isOrdinary)
    .map(({ path }) => join(root, path))
  return [
    { top, common: folders.common, objects: join(folders.common, 'objects'), entries, writtenAt, fromRoot, fromTop },
    ...submodules.filter(folder => tryRealPath(folder) === folder).flatMap(folder => usersRepositories(root, folder)),
  ]
}

/** The attributes from outside the working tree. */
export function outerAttributes({ common }: UsersRepository): string {
  const files = ['/etc/gitattributes', usersGitFile('attributes', common), join(common, 'info/attributes')]
  return files.map(file => textOrNothing(file)).join('\n')
}

function asPrefix(folder: string): string {
  return folder && `${folder}/`
}

/** A file's rules as they apply from a folder below it. */
function rulesIn(file: string, below: string): string[] {
  const steps = below.split('/').filter(Boolean)
  return textOrNothing(file)
    .split(/\r?\n/)
    .flatMap(line => {
      const [, sign = '', pattern = ''] = /^(!?)(.*)$/s.exec(line) ?? []
      if (line.startsWith('#') || !pattern) return []
      if (!pattern.slice(0, -1).includes('/')) return [line]
      const segments = pattern.replace(/^\//, '').split('/')
      for (const step of steps) {
        if (segments[0] === '**') break
        const segment = segments.shift()
        if (!segment || !matchGlobs([segment], { dot: true })(step)) return []
      }
      return segments[0] ? [`${sign}/${segments.join('/')}`] : []
    })
}
