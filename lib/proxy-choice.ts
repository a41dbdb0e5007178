import { unescape as percentDecode } from 'node:querystring'
import { hostOf, isListed, isOwnHost, portOf } from './address.ts'
import type { Target } from './dial.ts'
import { DscodeError } from './errors.ts'

export interface UserProxy extends Target {
  kind: 'http' | 'https' | 'socks5'
  login: { user: string; password: string } | undefined
  /** For messages, such as `socks5://127.0.0.1:1080 (ALL_PROXY)`. It never holds the login. */
  label: string
}

/** A failure on the way to or at the user's proxy, and so not the fault of the server behind it. */
export class ProxyError extends DscodeError {
  readonly retryable: boolean

  constructor(message: string, { retryable = false } = {}) {
    super('upstream-proxy', { message })
    this.retryable = retryable
  }
}

const KINDS: Record<string, UserProxy['kind']> = {
  'http:': 'http',
  'https:': 'https',
  'socks:': 'socks5',
  'socks5:': 'socks5',
  'socks5h:': 'socks5',
}
const SOCKS_PORT = 1080

/** The proxy that the environment names for a server, if any. `lastResort` is one more variable to read. */
export function proxyFor(target: Target & { protocol: string }, lastResort?: string): UserProxy | undefined {
  if (isOwnHost(target.host) || isListed(target, setting('NO_PROXY')?.value ?? '')) return undefined
  const found =
    setting(target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY') ??
    setting('ALL_PROXY') ??
    (lastResort ? setting(lastResort) : undefined)
  return found && parseProxy(found)
}

interface Setting {
  variable: string
  value: string
}

/** As for curl, the lower-case spelling wins. */
function setting(name: string): Setting | undefined {
  return [name.toLowerCase(), name]
    .map(variable => ({ variable, value: process.env[variable]?.trim() ?? '' }))
    .find(({ value }) => value)
}

function parseProxy({ variable, value }: Setting): UserProxy {
  const text = value.includes('://') ? value : `http://${value}`
  const url = URL.canParse(text) ? new URL(text) : undefined
  const kind = url && KINDS[url.protocol]
  // An `@` after the host means that a `/`, `?` or `#` cut the login short, and part of it would pass for the address.
  if (!url?.hostname || !kind || (url.pathname + url.search + url.hash).includes('@')) {
    const form = 'an http://, https://, socks5:// or socks5h:// URL, with any login percent-encoded'
    throw new ProxyError(`${variable} must be ${form}`)
  }
  const [user, password] = [percentDecode(url.username), percentDecode(url.password)]
  const port = kind === 'socks5' ? Number(url.port || SOCKS_PORT) : portOf(url)
  return {
    kind,
    host: hostOf(url),
    port,
    login: user || password ? { user, password } : undefined,
    label: `${url.protocol}//${url.hostname}:${port} (${variable})`,
  }
}
