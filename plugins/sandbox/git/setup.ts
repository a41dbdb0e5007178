import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { childrenOf, entryAt } from '../../../lib/entries.ts'
import { isInside } from '../../../lib/real-path.ts'
import { gitFileOfWorktree, gitFileText, ownGitFoldersOf } from '../../../lib/repository.ts'
import { shellWord } from '../../../lib/words.ts'
import type { Environment } from '../../processes/api.ts'
import { accessTo } from '../access.ts'
import { entryCommand } from '../folders.ts'
import type { Survey } from '../survey.ts'
import { LEAVE_THE_TREE, STAGING } from './subcommands.ts'
import { SIGNING_SWITCHES, type UsersConfig } from './users-config.ts'

/** Writes the global config that commands get. `folder` is read-only to them, so `git config --global` fails. */
export function writeGlobalConfig({ text, signs }: UsersConfig, folder: string): Environment {
  writeFileSync(join(folder, 'gitconfig'), text)
  // The repository's own config may ask for signatures too, and the keys are hidden.
  const unsigned = [process.env.GIT_CONFIG_PARAMETERS ?? '', ...SIGNING_SWITCHES.map(key => `'${key}=false'`)]
    .join(' ')
    .trim()
  return { GIT_CONFIG_GLOBAL: join(folder, 'gitconfig'), ...(signs && { GIT_CONFIG_PARAMETERS: unsigned }) }
}

/** The `.git` files of the repositories' other worktrees. Without them git takes those for deleted, and prunes them. */
export function otherWorktrees({ tops }: Survey): string[] {
  const lists = tops.flatMap(top => ownGitFoldersOf(top)?.common ?? []).map(common => join(common, 'worktrees'))
  const owns = lists.flatMap(list => (entryAt(list) ? childrenOf(list).map(({ name }) => join(list, name)) : []))
  return owns.flatMap(own => {
    const file = gitFileOfWorktree(own)
    return file && gitFileText(file) && ownGitFoldersOf(dirname(file))?.own === own ? [file] : []
  })
}

/** The subcommands that need no check ahead. Undefined if none needs one, since commands can rewrite the whole tree. */
export function ungatedIn({ tops, policy, protected: fixed, hidden }: Survey): string[] | undefined {
  const isInTree = (path: string): boolean =>
    tops.some(top => isInside(top, path)) && !/\/(\.git|node_modules)\//.test(path) && entryAt(path) !== undefined
  if (tops.every(top => accessTo(top, policy) === 'writable') && ![...fixed, ...hidden].some(isInTree)) return undefined
  const hidesFolder = hidden.some(path => isInTree(path) && entryAt(path)?.isDirectory())
  return [...LEAVE_THE_TREE, '--version'].filter(name => !(hidesFolder && STAGING.has(name)))
}

/**
 * Writes a `git` for commands, and returns the folder to put first on PATH. It lets a setting be given the value that
 * it has, as husky does on every install. Outside `ungated`, it refuses what git would do by half, or wrongly.
 */
export function writeGitWrapper(
  program: string,
  { folder, ungated }: { folder: string; ungated: string[] | undefined },
): string {
  const bin = join(folder, 'bin')
  const git = shellWord(program)
  const gate = [...entryCommand('git-gate'), 'refuse', program].map(shellWord).join(' ')
  const script = [
    '#!/bin/sh',
    `[ "$# $1" = '3 config' ] && [ -n "$3" ] && [ "$(${git} config --local --get-all -- "$2" 2>/dev/null)" = "$3" ] && exit`,
    ...(ungated ? [`case $1 in ${ungated.join('|')}) ;; *) ${gate} "$@" </dev/null || exit ;; esac`] : []),
    `exec ${git} "$@"`,
  ]
  mkdirSync(bin)
  writeFileSync(join(bin, 'git'), `${script.join('\n')}\n`, { mode: 0o755 })
  return bin
}
