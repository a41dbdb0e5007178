import { execFile } from 'node:child_process'
import { copyFileSync, existsSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../processes/api.ts'
import { findProgram, type Place } from './folders.ts'

/** Each tool's variable, and its folder in the cache. Most others follow the first. */
const CACHES = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-mod',
  GOPATH: 'go',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
}

/** These name things that are not in the sandbox, and would only mislead. */
const DEAD_ENDS =
  /^(\w*_proxy|npm_config_cache|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|XDG_(DATA|STATE)_HOME|TMUX|TE?MP)$/i

/** What shapes a commit, and can hold no secret and name no program. Signing is left out: its keys are hidden. */
const GIT_KEYS =
  /^((user|author|committer)\.(name|email)|init\.defaultbranch|core\.(autocrlf|eol|excludesfile)|pull\.(rebase|ff)|safe\.directory)$/
const GIT_MS = 5000

export function cacheVariables(cache: string): Environment {
  const folders = Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])
  return { ...Object.fromEntries(folders), npm_config_update_notifier: 'false' }
}

export function withoutDeadEnds(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !DEAD_ENDS.test(name)))
}

/** Writes the user's git identity and global ignore list into `folder`, in place of a config that may hold tokens. */
export async function writeGitConfig({
  place,
  cwd,
  folder,
}: {
  place: Place
  cwd: string
  folder: string
}): Promise<void> {
  const lines: string[] = []
  const add = (key: string, value: string): void => {
    const [section, name] = key.split('.')
    lines.push(`[${section}]`, `\t${name} = "${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`)
  }
  let ignoreList = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore')
  for (const [key, value] of await globalGitConfig(place, cwd)) {
    if (key === 'core.excludesfile') ignoreList = value.replace(/^~(?=\/)/, homedir())
    else add(key, value)
  }
  if (existsSync(ignoreList)) {
    copyFileSync(ignoreList, join(folder, 'gitignore'))
    add('core.excludesfile', join(folder, 'gitignore'))
  }
  writeFileSync(join(folder, 'gitconfig'), `${lines.join('\n')}\n`)
}

/** Asks git itself, in the workspace, so that an `includeIf` picks the right identity. Listing runs no program. */
async function globalGitConfig(place: Place, cwd: string): Promise<[string, string][]> {
  const git = findProgram('git', place)
  if (!git) return []
  const listing = await new Promise<string>(resolve => {
    execFile(git, ['config', '--list', '--show-scope', '-z'], { cwd, timeout: GIT_MS }, (_error, stdout) =>
      resolve(stdout),
    )
  })
  return [...listing.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)]
    .filter(([, scope, key = '']) => scope === 'global' && GIT_KEYS.test(key))
    .map(([, , key = '', value = '']) => [key, value])
}
