import { ancestorsOf } from '../../lib/entries.ts'
import { accessTo } from './access.ts'
import type { Confinement, SandboxBackend } from './api.ts'
import { SHARED_PROXY_PORTS } from './network.ts'
import { complaintOf, outputOf } from './probe.ts'

const PROGRAM = '/usr/bin/sandbox-exec'

const SYSTEM = ['/usr', '/bin', '/sbin', '/opt', '/System', '/Library', '/Applications', '/private/etc']
const SYSTEM_STATE = ['/private/var/db/timezone', '/private/var/db/dyld', '/private/var/select']

/** Where the web page and the bridge listen by default. Other ports of theirs are found in use. */
const OWN_PORTS = [7433, 12_359, ...SHARED_PROXY_PORTS]
/** `mktemp` with no template ignores TMPDIR, and makes these in the user's own temporary folder. */
const MKTEMP = '^/private/var/folders/[^/]+/[^/]+/T/tmp\\.[0-9A-Za-z]+(/|$)'

const BASE = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.trustd.agent"))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* file-write-data file-ioctl
  (require-all (regex "^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(deny file-read-data (subpath "/Library/Keychains"))`

export const seatbelt: SandboxBackend = {
  name: 'seatbelt',
  protectsMissingPaths: true,
  async probe() {
    const complaint = await complaintOf(PROGRAM, ['-p', '(version 1) (allow default)', '/usr/bin/true'])
    if (!complaint) return undefined
    const remedy = 'Sandboxes do not nest: start dscode outside the other one, or pass --sandbox external.'
    return { problem: `sandbox-exec cannot run here: ${complaint}.`, remedy }
  },
  async wrap({ argv, confinement }) {
    const listing = await outputOf('/usr/sbin/netstat', ['-an', '-p', 'tcp'])
    const profile = seatbeltProfile(confinement, listing ? portsInUse(listing) : undefined)
    // Apple's git, make and python3 keep a cache of where tools are. The user's own must not be a command's to write.
    const env = { TMPDIR: confinement.temporary, xcrun_db: `${confinement.temporary}/xcrun_db` }
    return { argv: [PROGRAM, '-p', profile, ...argv], env }
  },
}

/** From the output of `netstat -an`. */
export function portsInUse(listing: string): number[] {
  return [...listing.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN/gm)].map(([, port]) => Number(port))
}

/**
 * In a profile the last rule that matches decides, so deeper paths come later. `inUse`: the ports that the machine's
 * own services listen on, if they are known.
 */
export function seatbeltProfile(confinement: Confinement, inUse?: number[]): string {
  const rules = {
    readable: [...SYSTEM, ...SYSTEM_STATE, ...confinement.readable.filter(path => !/^\/dev(\/|$)/.test(path))],
    writable: [...confinement.writable, confinement.temporary],
    hidden: [...confinement.hidden, '/Library/Keychains', '/System/Volumes/Data'],
  }
  const paths = [...new Set(Object.values(rules).flat())].sort((a, b) => a.length - b.length)
  const pathRules = paths.map(path => {
    const filter = `(subpath ${quote(path)})`
    const access = accessTo(path, rules)
    if (access === 'hidden') return `(deny file-read* file-write* ${filter})`
    return `(allow file-read* file-map-executable${access === 'writable' ? ' file-write*' : ''} ${filter})`
  })
  const holders = new Set([...confinement.protected, ...confinement.hidden].flatMap(ancestorsOf))
  const passages = new Set([...rules.readable, ...rules.writable].flatMap(ancestorsOf))
  const own = `(subpath ${quote(confinement.temporary)})`
  return [
    BASE,
    `(allow file-read* file-write* (regex ${quote(MKTEMP)}))`,
    ...pathRules,
    ...[...passages].map(path => `(allow file-read-metadata (literal ${quote(path)}))`),
    ...confinement.protectedNames.map(name => `(deny file-write* (regex ${quote(`/${anyCase(name)}(/|$)`)}))`),
    `(allow file-write* ${own} (subpath ${quote(confinement.cache)}))`,
    ...confinement.protected.map(path => `(deny file-write* (subpath ${quote(path)}))`),
    // Renaming a folder would carry what it holds out from under its rule.
    ...[...holders].map(path => `(deny file-write-unlink (literal ${quote(path)}))`),
    ...confinement.hiddenGlobs.map(glob => `(deny file-read* file-write* (regex ${quote(globToRegex(glob))}))`),
    // The loopback is the machine's own. A test may reach a port that it picks, but no service that is there already.
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    ...(inUse ? ['(allow network-outbound (remote tcp "localhost:*"))'] : []),
    ...[...new Set([...OWN_PORTS, ...(inUse ?? [])])].map(
      port => `(deny network-outbound (remote tcp "localhost:${port}"))`,
    ),
    ...confinement.ports.map(port => `(allow network-outbound (remote tcp "localhost:${port}"))`),
    '(allow system-socket (socket-domain AF_UNIX))',
    `(allow network-bind network-outbound ${own})`,
  ].join('\n')
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`
}

function literally(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
}

function anyCase(name: string): string {
  return literally(name).replace(/[a-z]/gi, letter => `[${letter.toLowerCase()}${letter.toUpperCase()}]`)
}

/** Seatbelt's expressions have no lookahead, which rules out a library's. What is not understood matches more. */
function globToRegex(glob: string): string {
  const tokens = glob.replace(/[@+!?*]?\(.*\)/g, '*').match(/\*\*\/?|\{.*\}|\[[^\]]*\]|./g) ?? []
  const translate = (token: string): string => {
    if (token === '**/') return '(.*/)?'
    if (token === '**') return '.*'
    if (token === '*') return '[^/]*'
    if (token === '?' || token.startsWith('[')) return '[^/]'
    if (!token.startsWith('{')) return literally(token)
    return /^\{[\w.,-]*\}$/.test(token) ? `(${token.slice(1, -1).split(',').map(literally).join('|')})` : '.*'
  }
  return `^${tokens.map(translate).join('')}(/|$)`
}
