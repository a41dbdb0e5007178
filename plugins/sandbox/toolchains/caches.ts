import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { isFolder } from '../../../lib/peek.ts'
import type { Environment } from '../../processes/api.ts'

/** A tool's downloads. Commands get a folder of the project's own, so that nothing they plant reaches other builds. */
export interface Cache {
  /** Its folder in the project's cache. */
  name: string
  /** The variables that lead the tool there. */
  variables: string[]
  /** The user's own. If `--add-dir` makes that writable, commands use it instead. */
  users?: string
  /** What the tool prints when it may not download something. */
  offline?: RegExp
  /** How the project's folder can borrow the user's downloads, which then are readable. */
  borrows?: Borrowing
}

export interface Borrowing {
  /** Folders of artifacts alone, within the cache. */
  folders: string[]
  /** Files that the tool rewrites in place are copied, or else left out. The rest are linked. */
  copies?: RegExp
  skips?: RegExp
  /** It is done ahead of the first command that matches, or of any in a project with this file. */
  command: RegExp
  manifest?: string
}

/** These have nothing to borrow. Most tools follow the first. */
const OTHERS = {
  XDG_CACHE_HOME: '',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GRADLE_USER_HOME: 'gradle',
  MAVEN_USER_HOME: 'maven',
  DOTNET_CLI_HOME: 'dotnet',
  DENO_DIR: 'deno',
  CCACHE_DIR: 'ccache',
  PUB_CACHE: 'pub',
  GEM_SPEC_CACHE: 'gem-specs',
  BUNDLE_USER_CACHE: 'bundler',
  VIRTUALENV_OVERRIDE_APP_DATA: 'virtualenv',
}

export function usersPnpmHome(): string {
  const { PNPM_HOME, XDG_DATA_HOME } = process.env
  return PNPM_HOME || join(XDG_DATA_HOME || join(homedir(), '.local/share'), 'pnpm')
}

export function knownCaches(): Cache[] {
  const { env } = process
  const home = (path: string): string => join(homedir(), path)
  const cached = (name: string): string => join(env.XDG_CACHE_HOME || home('.cache'), name)
  return [
    {
      name: 'npm',
      variables: ['npm_config_cache'],
      users: env.npm_config_cache || env.NPM_CONFIG_CACHE || home('.npm'),
      offline: /ENOTCACHED/,
      borrows: {
        folders: ['_cacache'],
        copies: /\/index-v5\//,
        skips: /\/(tmp\/|_lastverified)/,
        command: /\bnp[mx]\b.*offline/,
      },
    },
    {
      name: 'cargo',
      variables: ['CARGO_HOME'],
      users: env.CARGO_HOME || home('.cargo'),
      borrows: {
        folders: ['registry/cache', 'registry/index'],
        copies: /\/config\.json$/,
        skips: /\/\.git\//,
        command: /\bcargo\b/,
        manifest: 'Cargo.toml',
      },
    },
    {
      name: 'go-mod',
      variables: ['GOMODCACHE'],
      users: env.GOMODCACHE || join(env.GOPATH?.split(delimiter)[0] || home('go'), 'pkg/mod'),
      offline: /disabled by GOPROXY=off/,
      borrows: {
        folders: ['cache/download'],
        copies: /\/(list|[^/]*\.ziphash)$/,
        skips: /\.(lock|partial|tmp)$/,
        command: /\bgo\s/,
        manifest: 'go.mod',
      },
    },
    {
      name: 'pnpm',
      variables: [],
      users: join(usersPnpmHome(), 'store'),
      offline: /ERR_PNPM_(NO_OFFLINE|UNEXPECTED_STORE)/,
    },
    {
      name: 'uv',
      variables: ['UV_CACHE_DIR'],
      users: env.UV_CACHE_DIR || cached('uv'),
      offline: /network (connectivity is|was) disabled/i,
    },
    { name: 'pip', variables: ['PIP_CACHE_DIR'], users: env.PIP_CACHE_DIR || cached('pip') },
    { name: 'yarn-global', variables: ['YARN_GLOBAL_FOLDER'], users: home('.yarn/berry'), offline: /YN0080/ },
    { name: 'bun', variables: ['BUN_INSTALL_CACHE_DIR'], users: home('.bun/install/cache') },
    { name: 'nuget', variables: ['NUGET_PACKAGES'], users: env.NUGET_PACKAGES || home('.nuget/packages') },
  ]
}

/** `folder` is the project's cache. */
export function cacheVariables(folder: string, isWritable: (path: string) => boolean): Environment {
  const known = knownCaches().flatMap(({ name, variables, users }) =>
    variables.map(variable => [variable, users && isWritable(users) ? users : join(folder, name)]),
  )
  const others = Object.entries(OTHERS).map(([variable, name]) => [variable, join(folder, name)])
  return { ...Object.fromEntries([...known, ...others]), npm_config_update_notifier: 'false' }
}

/** The user's folders of artifacts that exist, for commands to read. */
export function borrowedFolders({ users, borrows }: Cache): string[] {
  return users && borrows ? borrows.folders.map(folder => join(users, folder)).filter(isFolder) : []
}
