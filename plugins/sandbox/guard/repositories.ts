import { readFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { entryAt, tryRealPath } from '../entries.ts'
import type { Copy } from './copies.ts'
import { childrenOf } from './tree-index.ts'

const MAX_TEXT_BYTES = 2 ** 20

/** What `git init`, `clone`, `remote add` and their like write. None of it names a program or another file to obey. */
const HARMLESS_KEYS: Record<string, RegExp> = {
  core: /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol)$/,
  extensions: /^(objectformat|refstorage|relativeworktrees)$/,
  remote: /^(url|pushurl|fetch|tagopt|promisor|partialclonefilter|gh-resolved)$/,
  branch: /^(remote|pushremote|merge|rebase|description|vscode-merge-base)$/,
  submodule: /^(url|active)$/,
  user: /^(name|email)$/,
  pull: /^(rebase|ff)$/,
  push: /^(default|autosetupremote)$/,
}

const TRACKING = /^(remote = [\w.-]+|rebase = true|(merge|vscode-merge-base) = [^\s\\]+)$/

/** The folders that a `.git` leads to: the worktree's own, and the one that all worktrees share. */
interface Folders {
  own: string
  common: string
}

export function foldersOf(dotGit: string): Folders | undefined {
  if (entryAt(dotGit)?.isDirectory()) return { own: dotGit, common: dotGit }
  return foldersNamedBy(dotGit, smallText(dotGit))
}

function foldersNamedBy(dotGit: string, text: string | undefined): Folders | undefined {
  const own = follow(text, /^gitdir: (.*)/, dirname(dotGit)) ?? tryRealPath(dotGit)
  if (!own) return undefined
  return { own, common: follow(smallText(join(own, 'commondir')), /^(.*)/, own) ?? own }
}

/** All that tells the git of this `.git`, or of another worktree, which programs to run. The paths need not exist. */
export function obeyedBy(dotGit: string): string[] {
  const { own, common } = foldersOf(dotGit) ?? { own: dotGit, common: dotGit }
  const list = join(common, 'worktrees')
  const worktrees = entryAt(list) ? childrenOf(list).map(({ name }) => join(list, name)) : []
  return [
    ...(entryAt(dotGit)?.isDirectory() ? [] : [dotGit]),
    ...['config', 'hooks'].map(name => join(common, name)),
    ...[...new Set([common, own, ...worktrees])].flatMap(folder => [
      join(folder, 'commondir'),
      join(folder, 'config.worktree'),
    ]),
  ]
}

/** The repository of a linked worktree, if it agrees that this is one. A `.git` file alone could name anybody's. */
export function repositoryOfWorktree(root: string): string | undefined {
  const dotGit = join(root, '.git')
  const folders = foldersOf(dotGit)
  if (!folders || dirname(folders.own) !== join(folders.common, 'worktrees')) return undefined
  const backLink = follow(smallText(join(folders.own, 'gitdir')), /^(.*)/, folders.own)
  return backLink === dotGit ? folders.common : undefined
}

function follow(text: string | undefined, pattern: RegExp, from: string): string | undefined {
  const target = pattern.exec(text ?? '')?.[1]
  return target ? tryRealPath(resolve(from, target.trimEnd())) : undefined
}

/** Whether a new part of a repository is only what git itself would make, and leads only to what is watched too. */
export function isHarmless(path: string, copy: Copy, isWatched: (folder: string) => boolean): boolean {
  // As `smallText` would, since the search cannot follow a longer `.git` file to the folders that it must watch.
  const text = copy.bytes && copy.bytes.length <= MAX_TEXT_BYTES ? copy.bytes.toString() : undefined
  switch (basename(path)) {
    case 'config':
      return isHarmlessConfig(text)
    case 'hooks':
      return entryAt(path)?.isDirectory() === true && childrenOf(path).every(({ name }) => name.endsWith('.sample'))
    case 'commondir':
      return basename(join(path, '../..')) === 'worktrees' && text?.trim() === '../..'
    case '.git': {
      const folders = text?.startsWith('gitdir: ') ? foldersNamedBy(path, text) : undefined
      return folders !== undefined && isWatched(folders.own) && isWatched(folders.common)
    }
    default:
      return /\/hooks\/[^/]+\.sample$/.test(path)
  }
}

/** Whether all that a git config has beyond an earlier one is harmless. What is not plainly written is not. */
export function isHarmlessConfig(text: string | undefined, earlier = ''): boolean {
  if (text === undefined) return false
  const known = new Set(settingsOf(earlier).map(({ header, line }) => header + line))
  return settingsOf(text).every(({ header, line }) => {
    if (known.has(header + line)) return true
    const section = /^\[(\w+)/.exec(header)?.[1]?.toLowerCase() ?? ''
    const key = /^([\w-]+) *= *[^\\\r]*$/.exec(line)?.[1]?.toLowerCase() ?? ''
    return Object.hasOwn(HARMLESS_KEYS, section) && HARMLESS_KEYS[section]?.test(key) === true && !line.includes('::')
  })
}

/** Whether a git config is an earlier one but for which branch follows which, as `git switch` and `git branch` write. */
export function differsOnlyInTracking(text: string | undefined, earlier: string): boolean {
  const others = (config: string): string =>
    JSON.stringify(
      settingsOf(config).filter(({ header, line }) => !(header.startsWith('[branch "') && TRACKING.test(line))),
    )
  return text !== undefined && others(text) === others(earlier)
}

function settingsOf(text: string): { header: string; line: string }[] {
  let header = ''
  return text.split('\n').flatMap(raw => {
    const line = raw.trim()
    if (!/^\[\w+( "[^"\\]*")?\]$/.test(line)) return line === '' || /^[#;]/.test(line) ? [] : [{ header, line }]
    header = line
    return []
  })
}

/** Undefined for anything but a small, regular file: reading a pipe would wait for ever. */
export function smallText(file: string): string | undefined {
  const entry = entryAt(file)
  try {
    return entry?.isFile() && entry.size <= MAX_TEXT_BYTES ? readFileSync(file, 'utf8') : undefined
  } catch {
    return undefined
  }
}
