import { execFile } from 'node:child_process'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import { childrenOf, tryRealPath } from '../../../lib/entries.ts'
import { isAllowedSetting } from '../../../lib/git-config-keys.ts'
import { expandHome } from '../../../lib/paths.ts'
import { statIfReachable } from '../../../lib/peek.ts'
import { linkTarget } from '../../../lib/real-path.ts'
import { gitFoldersOf, topOf } from '../../../lib/repository.ts'
import { splitWords } from '../../../lib/words.ts'

type Setting = [key: string, value: string]

/** A setting as git lists it, with the file that holds it. */
interface Listed {
  scope: string
  file: string
  key: string
  value: string
}

interface Options {
  git: string | undefined
  cwd: string
  /** Whether the repository's own config and hooks may name files for commands to read. */
  isTrusted: boolean
  isVisible(path: string): boolean
}

/** The user's git config from beyond the workspace, as commands get it. */
export interface UsersConfig {
  text: string
  /** The files and folders that it names, as it names them. */
  named: string[]
  /** Outside the sandbox, commits or tags would be signed. */
  signs: boolean
  /** Where the workspace's repository takes its hooks from, if a config names that. */
  hooks?: string | undefined
  templates?: string | undefined
}

const GIT_MS = 5000
export const SIGNING_SWITCHES = ['commit.gpgsign', 'tag.gpgsign', 'tag.forcesignannotated', 'push.gpgsign']
/** Includes arrive already expanded. The file monitor would leave a daemon behind. */
const LEFT_OUT =
  /^(credential|http|https|gpg|sendemail|imap|include|includeif)\.|^core\.(askpass|sshcommand|fsmonitor)$|\.(signingkey|proxy)$/
const SECRET_NAME = /(token|secret|pass|passwd|password|key|auth)$/
const LOGIN = /:\/\/[^/\s]*@|\b(authorization|private-token):/i
/** ssh has no way out of the sandbox, so an address is better left as https. */
const TO_SSH = /^url\.(ssh:|[^/]*@)/
const PATH_KEYS =
  /^(core\.(excludesfile|attributesfile|hookspath)|commit\.template|init\.templatedir|mailmap\.file|diff\.orderfile|blame\.ignorerevsfile)$/
const PROGRAM_KEYS = /^(alias|filter|merge|mergetool|diff|difftool|hook|lfs|trailer)\./
const SCRIPT = /\.(sh|bash|py|[cm]?js|pl|rb|jar|awk|sed|jq)$/

export async function readUsersConfig({ git, cwd, isTrusted, isVisible }: Options): Promise<UsersConfig> {
  const top = topOf(cwd) ?? cwd
  const all = git ? await listSettings(git, top) : []
  const local = all.filter(({ scope }) => isTrusted && (scope === 'local' || scope === 'worktree'))
  // git skips an include that it cannot see, so what that holds goes with the global settings.
  const outside = [...all.filter(({ scope }) => scope === 'global'), ...local.filter(({ file }) => !isVisible(file))]
  const settings = [
    ...defaultFiles().filter(([key]) => !all.some(setting => setting.key === key)),
    ...outside.flatMap(({ key, value }): Setting[] => (mayPass(key, value) ? [[key, value]] : [])),
  ]
  // What a command could have set must open nothing to it.
  const usersOwn = local.flatMap(({ key, value }): Setting[] => (isAllowedSetting(key, value) ? [] : [[key, value]]))
  const latest = (wanted: string): string => all.findLast(({ key }) => key === wanted)?.value ?? ''
  const pathsOf = (wanted: string): string[] =>
    [...settings, ...usersOwn].flatMap(([key, value]) => (key === wanted ? absolute(value) : []))
  const common = isTrusted ? gitFoldersOf(top)?.common : undefined
  const hookFolders = [...pathsOf('core.hookspath'), ...(common ? [join(common, 'hooks')] : [])]
  return {
    text: settings.map(spelled).join(''),
    named: [...[...settings, ...usersOwn].flatMap(filesNamedBy), ...hookFolders.flatMap(usedByHooksIn)],
    signs: SIGNING_SWITCHES.some(key => /^(true|yes|on|1)$/i.test(latest(key))),
    hooks: latest('core.hookspath') ? resolve(top, expandHome(latest('core.hookspath'))) : undefined,
    templates: tryRealPath(pathsOf('init.templatedir').at(-1) ?? '/usr/share/git-core/templates'),
  }
}

/** Asks git itself, in the workspace, so that an `includeIf` picks the right identity. Listing runs no program. */
async function listSettings(git: string, cwd: string): Promise<Listed[]> {
  const args = ['config', '--list', '--show-scope', '--show-origin', '-z']
  const listing = await new Promise<string>(settle =>
    execFile(git, args, { cwd, timeout: GIT_MS }, (_error, stdout) => settle(stdout)),
  )
  return [...listing.matchAll(/([^\0]*)\0[^\0:]*:([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = '', file = '', key = '', value = 'true']) => ({ scope, file: resolve(cwd, file), key, value }),
  )
}

function defaultFiles(): Setting[] {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')
  const defaults: Setting[] = [
    ['core.excludesfile', join(folder, 'ignore')],
    ['core.attributesfile', join(folder, 'attributes')],
  ]
  return defaults.filter(([, file]) => statIfReachable(file))
}

/** Where the folder and its hooks link to. husky's `_` holds only stubs, which skip in silence what they cannot see. */
function usedByHooksIn(folder: string): string[] {
  const targets = [folder, ...childrenOf(folder).map(({ name }) => join(folder, name))].flatMap(path => {
    const target = linkTarget(path)
    return target ? [resolve(tryRealPath(dirname(path)) ?? '/', target)] : []
  })
  return basename(folder) === '_' ? [...targets, dirname(folder)] : targets
}

function mayPass(key: string, value: string): boolean {
  if (LEFT_OUT.test(key) || SIGNING_SWITCHES.includes(key) || TO_SSH.test(key)) return false
  return !LOGIN.test(key) && !LOGIN.test(value) && (key.startsWith('alias.') || !SECRET_NAME.test(key))
}

/** Of a command's words only programs count, since an alias may well name a private file. */
function filesNamedBy([key, value]: Setting): string[] {
  if (PATH_KEYS.test(key)) return absolute(value)
  if (!PROGRAM_KEYS.test(key)) return []
  return splitWords(value.replace(/^!/, '').replace(/[;&|()]/g, ' '))
    .flatMap(word => absolute(word.replace(/^\$(HOME|\{HOME\})/, '~')))
    .filter(path => {
      const entry = statIfReachable(path)
      return entry?.isFile() && ((entry.mode & 0o111) !== 0 || SCRIPT.test(path))
    })
}

function absolute(value: string): string[] {
  const path = value.replace(/^~(?=\/)/, homedir()).replace(/(?<=.)\/+$/, '')
  return isAbsolute(path) ? [path] : []
}

function spelled([key, value]: Setting): string {
  const [first, last] = [key.indexOf('.'), key.lastIndexOf('.')]
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  const subsection = first < last ? ` ${quoted(key.slice(first + 1, last))}` : ''
  return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)} = ${quoted(value)}\n`
}
