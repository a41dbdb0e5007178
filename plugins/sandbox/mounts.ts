import { readdirSync, readlinkSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path'
import { ancestorsOf, entryAt, tryRealPath } from '../../lib/entries.ts'
import { followLinks, isInside, userHome } from '../../lib/real-path.ts'
import { accessTo, isVisible, type Rules } from './access.ts'
import type { Confinement } from './api.ts'
import { realFoldersInTmp } from './private-tmp.ts'

const SYSTEM = [
  '/usr',
  '/etc',
  '/opt',
  '/bin',
  '/sbin',
  '/lib',
  '/lib32',
  '/lib64',
  '/libx32',
  '/sys',
  '/nix/store',
  '/nix/var/nix/profiles',
  '/var/lib/dpkg',
]
/** A read-only mount does not stop a connection to a socket, and these are where services keep theirs. */
const NEVER_WHOLE = ['/', '/tmp', '/run', '/var', '/var/run', '/var/tmp', '/var/lib', '/var/snap', '/nix', '/nix/var']
/** Their owner can read them without any capability, so they matter when dscode runs as root. */
const ROOTS_SECRETS = ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssl/private']

type Mounts = Map<string, string[]>

/** bubblewrap's arguments for a file system that holds only what the confinement names. */
export function mountArguments(confinement: Confinement): string[] {
  const rules = rulesFor(confinement)
  const home = userHome()
  const mounts: Mounts = new Map([
    ['/proc', ['--proc']],
    ['/dev', ['--dev']],
    ['/tmp', ['--bind', confinement.temporary]],
  ])
  // These stand in for the machine's own, and are read-only so that no write succeeds into a folder that is dropped.
  const emptied = [
    '/run',
    '/var/tmp',
    home,
    ...realFoldersInTmp(confinement).filter(path => entryAt(path)?.isDirectory()),
  ].filter(path => path !== '/' && !isVisible(path, rules))
  for (const path of emptied) mounts.set(path, ['--tmpfs'])

  const sealed = ['/', ...new Set(emptied)]
  for (const path of new Set([...rules.readable, ...rules.writable, ...rules.hidden])) {
    const access = accessTo(path, rules)
    const around = accessTo(dirname(path), rules)
    if (access === (around ?? 'hidden') || path === '/') continue
    if (access !== 'hidden') mounts.set(path, [access === 'writable' ? '--bind' : '--ro-bind', path])
    else if (!entryAt(path)?.isDirectory()) mounts.set(path, ['--ro-bind', '/dev/null'])
    else {
      mounts.set(path, ['--tmpfs'])
      sealed.push(path)
    }
  }
  for (const path of confinement.protected.filter(isMountable)) {
    if (accessTo(path, rules) === 'writable') mounts.set(path, ['--ro-bind', path])
  }
  pinAncestors(mounts, rules, confinement.protected)
  addLinks(mounts, rules)
  for (const [link, target] of Object.entries(confinement.links ?? {})) {
    const isCache = confinement.writable.includes(target)
    const place = join(linkedFolder(dirname(link), mounts), basename(link))
    if (!isVisible(place, rules) && !isVisible(dirname(place), rules)) mounts.set(place, ['--symlink', target])
    else if (isCache && accessTo(place, rules) === 'readable' && isMountable(place))
      mounts.set(place, ['--bind', target])
  }
  const cacheLink = join(home, '.cache')
  if (!isVisible(home, rules) && ![...mounts.keys()].some(path => isInside(cacheLink, path))) {
    mounts.set(cacheLink, ['--symlink', confinement.cache])
  }
  clearMountPoints(mounts, confinement.temporary)

  const outermostFirst = [...mounts].sort(([a], [b]) => a.length - b.length)
  return [...outermostFirst.flatMap(([path, how]) => [...how, path]), ...sealed.flatMap(path => ['--remount-ro', path])]
}

function rulesFor({ readable, writable, hidden }: Confinement): Rules {
  const usable = (paths: string[]): string[] =>
    paths.filter(path => !/^\/(proc|dev)(\/|$)/.test(path) && isMountable(path))
  return {
    readable: usable([...SYSTEM, ...readable].filter(path => !NEVER_WHOLE.includes(path))),
    writable: usable(writable),
    hidden: usable([...hidden, ...ROOTS_SECRETS]),
  }
}

/** A mount on a missing path would leave a stub behind, and one through a link would land elsewhere. */
function isMountable(path: string): boolean {
  return entryAt(path) !== undefined && tryRealPath(path) === path
}

/** A mount point cannot be renamed, but the folders above it can, and then a new one could take its name. */
function pinAncestors(mounts: Mounts, rules: Rules, protectedPaths: string[]): void {
  const fixed = new Set(protectedPaths)
  const isProtected = (folder: string): boolean => ancestorsOf(folder).some(above => fixed.has(above))
  for (const folder of new Set([...mounts.keys()].flatMap(ancestorsOf))) {
    if (mounts.has(folder) || accessTo(folder, rules) !== 'writable' || isProtected(folder)) continue
    mounts.set(folder, ['--bind', folder])
  }
}

/** The policy names real paths, but programs come through links: /bin, a home on another disk, a version manager's. */
function addLinks(mounts: Mounts, rules: Rules): void {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  const entrances = [...readdirSync('/').map(name => `/${name}`), '/var/run', homedir(), ...onPath]
  for (const entrance of entrances.map(path => resolve(path))) {
    const link = [...ancestorsOf(entrance), entrance].find(path => entryAt(path)?.isSymbolicLink())
    if (!link || mounts.has(link) || isVisible(link, rules)) continue
    mounts.set(link, ['--symlink', tryRealPath(link) ?? readlinkSync(link)])
  }
}

/** Where a folder leads through the links that the sandbox gets. */
function linkedFolder(folder: string, mounts: Mounts): string {
  return followLinks(folder, step => (mounts.get(step)?.[0] === '--symlink' ? mounts.get(step)?.[1] : undefined))
}

/** The temporary folder outlives a sandbox, and a link left in it must not lead the next one's set-up astray. */
function clearMountPoints(mounts: Mounts, temporary: string): void {
  for (const path of [...mounts.keys()].filter(path => path.startsWith('/tmp/'))) {
    const steps = [...ancestorsOf(path).slice(1), path].map(step => join(temporary, step.slice('/tmp/'.length)))
    const obstacle = steps.find(step => !entryAt(step)?.isDirectory())
    if (obstacle) rmSync(obstacle, { force: true })
  }
}
