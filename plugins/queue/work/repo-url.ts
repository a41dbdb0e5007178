// git, curl and ssh each read a URL in their own way. So only a narrow form is taken, which all read alike, and git
// gets the URL as it is put together again from the parts that were matched.
import { fileURLToPath } from 'node:url'
import { usageError } from '../../../lib/errors.ts'
import { realOrGiven } from '../../../lib/real-path.ts'

interface Address {
  scheme: string
  user: string
  host: string
  port: string
  /** Without the slash at either end. */
  path: string
  /** It was written as `host:path`, which on a plain ssh server starts at the user's home. */
  isFromHome?: boolean
}

/** Gives the URL to hand to git, or nothing if the repository is not allowed. */
export type RepoFilter = (url: string) => string | undefined

const USUAL_PORTS: Record<string, string> = { https: '443', http: '80', ssh: '22', git: '9418' }
const AUTHORITY = String.raw`(?:(?<user>\w[\w.-]*)@)?(?<host>[a-z\d*][a-z\d.*_-]*|\[[\da-f:]+\])`
const FULL = new RegExp(
  String.raw`^(?<scheme>https?|ssh|git)://${AUTHORITY}(?::(?<port>\d{1,5}|\*))?(?<path>/.*)?$`,
  'i',
)
const SCP = new RegExp(`^${AUTHORITY}:(?<path>.+)$`, 'i')
/** Of escapes, only a space's: some forges have them in a project's name. */
const SEGMENT = /^(?!-|(\.|%20)+$)([\w.~+@*-]|%20)+$/

export const matchesPattern = (pattern: string, text: string): boolean => {
  const [first = '', ...rest] = pattern.split('*')
  const last = rest.pop()
  if (last === undefined) return text === first
  let position = first.length
  for (const part of rest) {
    const found = text.indexOf(part, position)
    if (found === -1) return false
    position = found + part.length
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length
}

export function repoFilter(patterns: readonly string[]): RepoFilter {
  const allowed = patterns.flatMap(patternsOf)
  return url => {
    const address = url.includes('*') ? undefined : addressOf(url)
    const pattern = address?.path ? allowed.find(each => covers(each, address)) : undefined
    if (!address || !pattern) return undefined
    return urlOf({ ...address, isFromHome: pattern.path === '*' ? address.isFromHome : pattern.isFromHome })
  }
}

function patternsOf(text: string): Address[] {
  // Even this one leaves out the worker's own disk.
  if (text === '*')
    return Object.keys(USUAL_PORTS).map(scheme => ({ scheme, user: '*', host: '*', port: '*', path: '*' }))
  const pattern = addressOf(text.trim())
  if (pattern && !pattern.path && [pattern.host, pattern.port].includes('*')) pattern.path = '*'
  // A star at the end of a host's name would cover anyone's domain.
  if (pattern?.path && !/.\*$/.test(pattern.host)) return [pattern]
  throw usageError(
    '--allow-repo takes the URL of a repository, with no password, and with * for any text.',
    "Write it as in 'https://git.example.com/*' or 'git@git.example.com:team/*'.",
  )
}

function addressOf(url: string): Address | undefined {
  if (/^(\/|file:\/\/\/)/.test(url)) return localAddress(url)
  const full = FULL.exec(url)?.groups
  const parts = full ?? SCP.exec(url)?.groups
  if (!parts) return undefined
  const { user = '', host = '', path: written = '' } = parts
  const scheme = parts.scheme?.toLowerCase() ?? 'ssh'
  const path = written.replace(/^\/|\/$/g, '')
  if ((user && scheme !== 'ssh') || (path && !path.split('/').every(segment => SEGMENT.test(segment)))) return undefined
  const port = parts.port === USUAL_PORTS[scheme] ? '' : (parts.port ?? '')
  return { scheme, user, host: host.toLowerCase(), port, path, isFromHome: !written.startsWith('/') }
}

/** By its real path, so that neither `..` nor a link leads out of an allowed folder. */
function localAddress(url: string): Address | undefined {
  try {
    const path = realOrGiven(url.startsWith('/') ? url : fileURLToPath(url))
    return { scheme: 'file', user: '', host: '', port: '', path: path.slice(1) }
  } catch {
    return undefined
  }
}

function covers(pattern: Address, address: Address): boolean {
  const bare = (path: string): string => path.replace(/\.git$/, '')
  return (
    (['scheme', 'user', 'host', 'port'] as const).every(part => matchesPattern(pattern[part], address[part])) &&
    matchesPattern(bare(pattern.path), bare(address.path))
  )
}

function urlOf({ scheme, user, host, port, path, isFromHome }: Address): string {
  if (scheme === 'file') return `/${path}`
  const authority = `${user && `${user}@`}${host}`
  return isFromHome && !port ? `${authority}:${path}` : `${scheme}://${authority}${port && `:${port}`}/${path}`
}
