import { join, resolve } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { isAddressKey, isAllowedSetting, isListedKey } from '../../lib/git-config-keys.ts'
import { expandHome } from '../../lib/paths.ts'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import { gitFileText, ownGitFoldersOf, topOf } from '../../lib/repository.ts'
import { type GitCall, operandsOf } from '../../lib/shell/git-calls.ts'

/** What git runs, or takes its config from. */
const OBEYED = ['hooks', 'config', 'config.worktree', 'commondir']
const OF_A_WORKTREE = ['commondir', 'gitdir', 'config.worktree']

export interface Repository {
  /** Its git folder, which a commit must write to. It may lie outside the working tree. */
  gitFolders: string[]
  protected: string[]
  /** Folders of hooks among the tracked files. */
  hooks: string[]
}

/** The repository whose working tree starts at `top`, or the one that `git init` would make there. */
export function repositoryAt(top: string): Repository {
  const dotGit = join(top, '.git')
  const folders = ownGitFoldersOf(top)
  if (!folders) return { gitFolders: [], protected: entryAt(dotGit) ? [dotGit] : [], hooks: [] }
  const { own, common } = folders
  const named = namedByConfig(top, common)
  const hookFolders = [...named.hooks, realOrGiven(join(common, 'hooks'))]
  return {
    gitFolders: [common],
    protected: [
      ...OBEYED.map(name => join(common, name)),
      ...(own === dotGit ? [] : [dotGit]),
      ...(own === common ? [] : OF_A_WORKTREE.map(name => join(own, name))),
      ...named.includes.flatMap(file => [file, realOrGiven(file)]),
      ...hookFolders.filter(folder => isInside(common, folder)),
    ],
    hooks: hookFolders.filter(folder => !isInside(common, folder) && folder !== top),
  }
}

function namedByConfig(top: string, gitFolder: string): { hooks: string[]; includes: string[] } {
  const settings = [
    ...gitFileText(join(gitFolder, 'config')).matchAll(/^[ \t]*(hookspath|path)[ \t]*=[ \t]*"?([^"#;\r\n]+)/gim),
  ]
  const valuesOf = (wanted: string, from: string): string[] =>
    settings
      .filter(([, key]) => key?.toLowerCase() === wanted)
      .map(([, , value = '']) => resolve(from, expandHome(value.trim())))
  return { hooks: valuesOf('hookspath', top), includes: valuesOf('path', gitFolder) }
}

/** The config file that a git command plainly changes beyond the allowed keys, and the key. */
export function guardedSetting({ subcommand, args, folder }: GitCall): { file: string; key: string } | undefined {
  const words = args.map(({ value }) => value)
  const top = folder && entryAt(folder) && topOf(folder)
  const common = top && ownGitFoldersOf(top)?.common
  if (!common || !args.every(({ isFixed }) => isFixed)) return undefined
  const file = join(common, 'config')
  if (subcommand === 'remote') return words[0] === 'set-url' ? { file, key: "a remote's address" } : undefined
  if (
    subcommand !== 'config' ||
    words.some(word => /^(-[fl]|--(get.*|list|global|system|file.*|blob.*|\w+-section))$/.test(word))
  )
    return undefined
  const operands = operandsOf(words, /^(-t|--type)$/)
  const [typed = '', value] = ['set', 'unset'].includes(operands[0] ?? '') ? operands.slice(1) : operands
  const key = typed.replace(/^[^.]*|[^.]*$/g, part => part.toLowerCase())
  const isUnset = operands[0] === 'unset' || words.some(word => word.startsWith('--unset'))
  // Whether an address is new shows only afterwards, as does the value that is being unset.
  if (!key.includes('.') || isAddressKey(key) || (value === undefined && !isUnset)) return undefined
  return (isUnset ? isListedKey(key) : isAllowedSetting(key, value ?? '')) ? undefined : { file, key }
}
