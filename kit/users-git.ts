import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { usersGitFile, usersGitSetting } from '../lib/git-files.ts'
import { type GitFolders, gitFileText } from '../lib/repository.ts'
import type { Processes } from '../plugins/processes/api.ts'
import { fieldsOf, type Git, privateGit } from './git.ts'

export interface UsersGitOptions {
  processes: Processes
  /** dscode's home. */
  home: string
  top: string
  folders: GitFolders
  signal: AbortSignal
}

/** The settings that decide whether a file counts as changed, and can name no program. */
const HARMLESS = { filemode: /^(true|false)$/, autocrlf: /^(true|false|input)$/, ignorecase: /^(true|false)$/ }
const FORMATS = { objectformat: /^sha256$/, refstorage: /^reftable$/ }

/**
 * Runs `work` with a git that sees a user's history, refs, index and ignore rules, but obeys none of their config. What
 * it stores goes to `scratch`, which is removed afterwards. Keep to commands that change no ref.
 */
export async function withUsersGit<T>(
  options: UsersGitOptions,
  work: (git: Git, scratch: string) => Promise<T>,
): Promise<T> {
  const { processes, home, top, folders, signal } = options
  const parent = join(home, 'cache/git')
  mkdirSync(parent, { recursive: true, mode: 0o700 })
  const gitDir = mkdtempSync(`${parent}/`)
  try {
    lookInto(folders, gitDir)
    const git = privateGit({ processes, gitDir, workTree: top, writable: [], signal })
    const theirs = { index: join(folders.own, 'index'), alternates: [join(folders.common, 'objects')] }
    const config = { 'core.excludesFile': usersGitFile('ignore', folders.common) }
    return await work((args, call) => git(['--no-optional-locks', ...args], { ...theirs, config, ...call }), gitDir)
  } finally {
    rmSync(gitDir, { recursive: true, force: true })
  }
}

function lookInto({ own, common }: GitFolders, gitDir: string): void {
  for (const name of ['objects', 'info']) mkdirSync(join(gitDir, name))
  writeFileSync(join(gitDir, 'HEAD'), gitFileText(join(own, 'HEAD')))
  // Line endings are converted as the project asks, but no attribute may hide a text file's diff.
  writeFileSync(join(gitDir, 'info/attributes'), '* !diff\n')
  const section = (title: string, keys: Record<string, RegExp>): string[] => {
    const settings = Object.entries(keys).map(([key, form]) => [
      key,
      form.exec(usersGitSetting(key, common) ?? '')?.[0],
    ])
    return [`[${title}]`, ...settings.filter(([, value]) => value).map(pair => pair.join(' = '))]
  }
  const config = [...section('core', HARMLESS), 'repositoryformatversion = 1', ...section('extensions', FORMATS)]
  writeFileSync(join(gitDir, 'config'), `${config.join('\n')}\n`)
  const shared = ['refs', 'packed-refs', 'shallow', 'info/exclude', ...(own === common ? ['reftable'] : [])]
  for (const name of shared) if (existsSync(join(common, name))) symlinkSync(join(common, name), join(gitDir, name))
  for (const name of readdirSync(own))
    if (name.startsWith('sharedindex.')) symlinkSync(join(own, name), join(gitDir, name))
}

/** What `git status` lists under a folder, with paths from the top. It enters no submodule, whose config it would obey. */
export async function statusOf(
  git: Git,
  { under, listsAll }: { under: string; listsAll?: boolean },
): Promise<{ status: string; path: string }[]> {
  const flags = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=all', ...(listsAll ? ['-uall'] : [])]
  const lines = fieldsOf(await git(['status', ...flags, '--', under || '.']))
  return lines.map(line => ({ status: line.slice(0, 2).trim(), path: line.slice(3) }))
}
