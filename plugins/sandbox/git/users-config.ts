import { execFile } from 'node:child_process'
import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import { childrenOf, tryRealPath } from '../../../lib/entries.ts'
import { statIfReachable } from '../../../lib/peek.ts'
import { splitWords } from '../../../lib/words.ts'

type Setting = [key: string, value: string]

/** The user's global git config, as commands get it. */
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

/** Asks git itself, in the workspace, so that an `includeIf` picks the right identity. Listing runs no program. */
export async function readUsersConfig({ git, cwd }: { git: string | undefined; cwd: string }): Promise<UsersConfig> {
  const listing = await new Promise<string>(resolve => {
    if (!git) return resolve('')
    execFile(git, ['config', '--list', '--show-scope', '-z'], { cwd, timeout: GIT_MS }, (_error, stdout) =>
      resolve(stdout),
    )
  })
  return usersConfigFrom(listing)
}

export function usersConfigFrom(listing: string): UsersConfig {
  const all = [...listing.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope, key = '', value = 'true']) => ({ scope, key, value }),
  )
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')
  const defaults: Setting[] = [
    ['core.excludesfile', join(folder, 'ignore')],
    ['core.attributesfile', join(folder, 'attributes')],
  ]
  const settings = [
    ...defaults.filter(([key, file]) => statIfReachable(file) && !all.some(setting => setting.key === key)),
    ...all.flatMap(({ scope, key, value }): Setting[] =>
      scope === 'global' && mayPass(key, value) ? [[key, value]] : [],
    ),
  ]
  const pathOf = (wanted: string): string | undefined =>
    settings.flatMap(([key, value]) => (key === wanted ? absolute(value) : [])).at(-1)
  const isOn = (key: string): boolean =>
    /^(true|yes|on|1)$/i.test(all.findLast(setting => setting.key === key)?.value ?? '')
  const hooks = pathOf('core.hookspath')
  return {
    text: settings.map(spelled).join(''),
    named: [
      ...settings.flatMap(filesNamedBy),
      ...(hooks
        ? childrenOf(hooks)
            .filter(child => child.isSymbolicLink())
            .map(({ name }) => join(hooks, name))
        : []),
    ],
    signs: SIGNING_SWITCHES.some(isOn),
    hooks: absolute(all.findLast(({ key }) => key === 'core.hookspath')?.value ?? '')[0],
    templates: tryRealPath(pathOf('init.templatedir') ?? '/usr/share/git-core/templates'),
  }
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
