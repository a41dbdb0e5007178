import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { ancestorsOf, entryAt, tryRealPath } from '../../lib/entries.ts'
import { matchGlobs } from '../../lib/glob.ts'
import { isFolder } from '../../lib/peek.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import { topOf } from '../../lib/repository.ts'
import { accessTo } from './access.ts'
import type { Confinement } from './api.ts'
import { findProgram } from './folders.ts'
import type { RefusalReason } from './proxy/index.ts'
import { knownCaches } from './toolchains/caches.ts'
import { loopbackPortsIn, loopbackRegistries } from './toolchains/mirrors.ts'

export interface Outcome {
  command: string
  cwd: string
  output: string
  hasFailed: boolean
  confinement: Confinement
  /** The ports that commands listen on. */
  listening: number[]
  isReadOnly(): boolean
  /** The names of the variables that the command did not get. */
  withheld(): string[]
  /** The deny rules against writing, by their globs. */
  protectedBy?(): Record<string, string> | undefined
  platform?: NodeJS.Platform
}

const ESCALATE = '`escalate` asks to run a command outside the sandbox.'
const UNREADABLE =
  /no such file|not found|cannot find|ENOENT|permission denied|EACCES|not permitted|EPERM|does not (exist|appear)|not a (git repo|directory)/i
const UNWRITABLE = /read-only file ?system|EROFS|resource busy|EBUSY|ENOENT.*mkdir/i
/** It is Seatbelt's word for every refusal. */
const UNWRITABLE_ON_MACOS = /not permitted|EPERM/i
const NO_CONNECTION =
  /connection refused|ECONNREFUSED|(couldn't|could not|failed to) connect|connect.*(EPERM|not permitted)/i
const NO_NETWORK =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|could not resolve host|UnknownHostException/i
const PORT_TAKEN = /EADDRINUSE|address already in use|port \d+ is (already )?in use/i
const GIT_LEFT_STALE = /unable to (?:unlink(?: old)?|create file) '?(.+?)'?: Read-only/
const GIT_CANNOT_READ = /^error: (.+): (?:can only add regular files|unsupported file type)/m
const SETUID = /\bps\b.*not permitted/i
const UNSET = /not set|unset|missing|required|unbound|undefined|empty|KeyError/i
const INSTALLS = /\b(np[mx]|pnpm|yarn|bun|pip3?|uv|cargo|go|mvn)\b/
const MAX_LINES = 20
/** Patterns see only the start of such a line. */
const LONG_LINE = /(?<![^\n])([^\n]{500})[^\n]+/g
const MAX_PATH_NOTES = 3

export function explainRefusal({ host, port, reason }: { host: string; port: number; reason: RefusalReason }): string {
  if (reason === 'not-granted') return `The connection to ${host} was refused. --allow-host ${host} grants it.`
  if (reason === 'closed-port') return closedPort(port)
  const local = `For a service on this machine, use localhost and --allow-port ${port}.`
  return `The connection to ${host} was refused: its address is private. --allow-private-host ${host} admits a mirror, unless it is link-local. ${local}`
}

export function explainRefusedConfig(file: string): string {
  const plain = 'A git command that is not in a script may change its ordinary settings.'
  return `${file} is protected, so a change to it failed. ${plain} One that names a program, such as core.hooksPath, needs \`escalate\`.`
}

/** Guesses from a command's output what the sandbox kept from it. Scripts often exit with 0 all the same. */
export function explainOutput(outcome: Outcome): string[] {
  const unwritable = (outcome.platform ?? process.platform) === 'darwin' ? UNWRITABLE_ON_MACOS : UNWRITABLE
  const pathsIn = (pattern: RegExp): string[] => [
    ...new Set(linesWith(pattern, outcome).flatMap(line => pathsOf(line, outcome.cwd))),
  ]
  const readOnly = new Map(pathsIn(unwritable).map(path => [path, explainReadOnly(path, outcome)]))
  const pathNotes = [
    ...readOnly.values(),
    ...pathsIn(UNREADABLE).map(path => readOnly.get(path) ?? explainHidden(path, outcome)),
  ]
  return [
    ...[...new Set(pathNotes.filter(note => note !== undefined))].slice(0, MAX_PATH_NOTES),
    ...(/not a git repository/i.test(outcome.output) ? explainRepository(outcome) : []),
    ...explainGitFiles(outcome),
    ...explainPrograms(outcome),
    ...explainVariables(outcome),
    ...explainPorts(outcome),
    ...explainCaches(outcome),
    ...(NO_NETWORK.test(outcome.output)
      ? [
          `The only way out is the proxy in $HTTPS_PROXY, to hosts that are approved or named by --allow-host. ${ESCALATE}`,
        ]
      : []),
    ...(SETUID.test(outcome.output) ? [`ps is setuid on macOS, and cannot start in a sandbox. ${ESCALATE}`] : []),
  ]
}

/** A pattern with `^` or `$` needs the `m` flag, since it is first tried on the whole output. */
function linesWith(pattern: RegExp, { output }: Outcome): string[] {
  const clipped = output.replace(LONG_LINE, '$1')
  // Most output has no such line, and one search of it all is much quicker than one of each line.
  const lines = pattern.test(clipped) ? clipped.split('\n') : []
  return lines.filter(line => pattern.test(line)).slice(0, MAX_LINES)
}

/** Words that look like paths, but not the name of the program that complains. */
function pathsOf(line: string, cwd: string): string[] {
  if (NO_CONNECTION.test(line) || SETUID.test(line)) return []
  const message = line.replace(/^\S+: (?=.*: )/, '').replace(/^\S+: (line )?\d+: /, '')
  const quoted = [...message.matchAll(/['"‘`]([^'"’`]+)['"’`]/g)].map(([, path = '']) => path)
  const words = [...quoted, ...message.split(/[\s'"‘’`:,()]+/).filter(word => /\/|\.\w/.test(word))]
  return words.flatMap(word => tryRealPath(resolve(cwd, word.replace(/^~(?=\/)/, homedir()))) ?? [])
}

function explainRepository({ cwd, confinement }: Outcome): string[] {
  const root = ancestorsOf(cwd).findLast(folder => !accessTo(folder, confinement) && entryAt(`${folder}/.git`))
  return root ? [`The repository in ${root} is outside the sandbox. ${grantOf(root)}`] : []
}

/** git names these files from the top of the repository. */
function explainGitFiles(outcome: Outcome): string[] {
  const pathIn = (pattern: RegExp): string | undefined => {
    const name = pattern.exec(linesWith(pattern, outcome)[0] ?? '')?.[1]
    return name && join(topOf(outcome.cwd) ?? outcome.cwd, name)
  }
  const [stale, unadded] = [pathIn(GIT_LEFT_STALE), pathIn(GIT_CANNOT_READ)]
  const cause = stale && explainReadOnly(stale, outcome)
  const isHidden = unadded && accessTo(unadded, outcome.confinement) === 'hidden'
  return [
    ...(cause ? [`git may have done only part of its work, so check \`git status\`. ${cause}`] : []),
    ...(isHidden
      ? [
          `denyRead hides ${unadded}, or a deny rule does, so git cannot read it. It is not changed. Name the other files to git, or ask the user to narrow that rule.`,
        ]
      : []),
  ]
}

function explainHidden(path: string, { confinement, platform = process.platform }: Outcome): string | undefined {
  const access = accessTo(path, confinement)
  if (access === 'hidden')
    return isInside(confinement.temporary, path) ? undefined : `${path} is hidden from commands, and no flag grants it.`
  if (access || /^\/(proc|dev)(\/|$)/.test(path)) return undefined
  // A missing file counts if its folder is the user's, since the command may have tried to create it.
  const entry = entryAt(path)
  const folder = entry?.isDirectory() ? path : dirname(path)
  if (/^(\/private)?\/tmp$/.test(folder)) {
    if (platform === 'darwin') return `${path} is outside the sandbox. Commands have a temporary folder in $TMPDIR.`
    return entry && `${path} is outside the sandbox, which has a /tmp of its own. ${ESCALATE}`
  }
  if (!entry && (folder === '/' || folder === userHome() || !entryAt(folder))) return undefined
  return `${path} is outside the sandbox. ${grantOf(folder)}`
}

function explainReadOnly(
  path: string,
  { confinement, isReadOnly, protectedBy, platform = process.platform }: Outcome,
): string | undefined {
  if (path.endsWith('/config/gitconfig')) return `The user's global git config is read-only in the sandbox. ${ESCALATE}`
  if (/\/git-core\/git$/.test(path)) return undefined
  if (isReadOnly()) return 'This session is read-only. --permission workspace-write lets commands write.'
  const access = accessTo(path, confinement)
  if (access === 'hidden' || /^\/(proc|dev)(\/|$)/.test(path)) return undefined
  const held = !confinement.writable.includes(path) && confinement.protected.find(each => isInside(path, each))
  const rules = Object.entries(protectedBy?.() ?? {})
  for (const denied of access === 'writable' && held ? [path, held] : [path]) {
    const [, rule] = rules.find(([glob]) => matchGlobs([glob, `${glob}/**`], { dot: true })(denied)) ?? []
    if (rule) return `The deny rule ${rule} forbids changing ${denied}.`
  }
  if (platform === 'darwin' && /^(\/private)?\/(tmp|var\/folders)\//.test(path) && !access) {
    return `${path} is outside the sandbox. Commands have a temporary folder in $TMPDIR.`
  }
  if (access !== 'writable') {
    const folder = [path, ...ancestorsOf(path).reverse()].find(isFolder) ?? '/'
    // A build or git, started in a subfolder, will want more of the repository than this one file.
    const top = access && topOf(folder)
    return `${path} is read-only in the sandbox. ${grantOf(top && accessTo(top, confinement) ? top : folder)}`
  }
  if (/\/\.git\/(.+\/)?config(\.worktree)?$/.test(path)) return entryAt(path) && explainRefusedConfig(path)
  if (confinement.protected.some(each => isInside(each, path)))
    return `${path} is protected, so changing it needs approval. Use a file tool, or \`escalate\`.`
  return held
    ? `${path} cannot be moved or removed, since it holds ${held}, which is protected. ${ESCALATE}`
    : undefined
}

/** No flag opens the home itself. */
function grantOf(folder: string): string {
  return isInside(folder, userHome())
    ? ESCALATE
    : `--add-dir ${folder} grants its folder, as /add-dir does in a session.`
}

/** A program on PATH may be a link to a folder that commands do not see. */
function explainPrograms(outcome: Outcome): string[] {
  const names = linesWith(/: (command )?not found$/m, outcome).flatMap(
    line => /([\w.-]+): [\w ]+$/.exec(line)?.[1] ?? [],
  )
  const programs = names.flatMap(name => findProgram(name, { workspace: outcome.cwd }) ?? [])
  return programs.flatMap(program => explainHidden(tryRealPath(program) ?? program, outcome) ?? [])
}

function explainVariables(outcome: Outcome): string[] {
  const text = outcome.hasFailed ? `${outcome.command} ${outcome.output}` : linesWith(UNSET, outcome).join(' ')
  const words = new Set(text.match(/\w+/g))
  return (words.size > 0 ? outcome.withheld() : [])
    .filter(name => words.has(name))
    .map(name => `${name} is withheld from commands. Unless it is a provider's key, --pass-env ${name} passes it.`)
}

function explainPorts(outcome: Outcome): string[] {
  const { command, cwd, hasFailed, confinement, listening } = outcome
  // A package manager retries in silence until it is stopped.
  const ofRegistries =
    hasFailed && INSTALLS.test(command) ? [...loopbackRegistries(cwd), ...loopbackPortsIn(command)] : []
  const refused = [...linesWith(NO_CONNECTION, outcome).flatMap(loopbackPortsIn), ...ofRegistries]
  const closed = [...new Set(refused)].filter(port => !confinement.ports.includes(port) && !listening.includes(port))
  const taken = PORT_TAKEN.test(outcome.output) ? confinement.ports.slice(1) : []
  return [
    ...closed.map(closedPort),
    ...taken.map(
      port =>
        `Port ${port} leads out of the sandbox, by --allow-port. To serve on it for the user, give --publish-port ${port} instead.`,
    ),
  ]
}

function closedPort(port: number): string {
  return `If port ${port} belongs to a server outside the sandbox, --allow-port ${port} opens it.`
}

function explainCaches({ output, confinement, hasFailed }: Outcome): string[] {
  const installed = output.includes('Installing ') && output.includes(` to ${join(confinement.cache, 'maven')}`)
  const notes = installed
    ? [`Maven installed into the sandbox's own repository. --add-dir ~/.m2/repository lets it use the user's.`]
    : []
  if (!hasFailed && !/offline|disabled|ENOTCACHED|ERR_PNPM/i.test(output)) return notes
  const maven = { offline: /in offline mode/, users: join(homedir(), '.m2/repository') }
  const missed = [...knownCaches(), maven].filter(
    ({ offline, users }) =>
      users && offline?.test(output) && isFolder(users) && accessTo(users, confinement) !== 'writable',
  )
  return [
    ...notes,
    ...missed.map(
      ({ users }) => `Commands have a package cache of their own. --add-dir ${users} lets them use the user's.`,
    ),
  ]
}
