import { homedir } from 'node:os'
import { basename, dirname, resolve } from 'node:path'
import { isInside, userHome } from '../../lib/real-path.ts'
import type { PathPolicy } from '../permissions/api.ts'
import { accessTo } from './access.ts'
import { ancestorsOf, entryAt, tryRealPath } from './entries.ts'
import type { RefusalReason } from './proxy/index.ts'

export interface Failure {
  command: string
  cwd: string
  output: string
  policy: PathPolicy
  ports: number[]
  /** The names of the variables that the command did not get. */
  withheld: string[]
}

const ESCALATE = '`escalate` asks to run a command outside the sandbox.'
const UNREADABLE = /no such file|not found|cannot find|ENOENT|permission denied|EACCES|not permitted|does not exist/i
const UNWRITABLE = /read-only file system|EROFS|resource busy|EBUSY|not permitted/i
const NO_CONNECTION = /connection refused|ECONNREFUSED|(couldn't|could not|failed to) connect/i
const NO_NETWORK = /network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|could not resolve host/i
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{0,3}(?:port |:)(\d{1,5})\b/gi
const MAX_LINES = 20
const MAX_LINE_LENGTH = 500
const MAX_PATH_NOTES = 3

export function explainRefusal({ host, port, reason }: { host: string; port: number; reason: RefusalReason }): string {
  if (reason === 'not-granted') return `The connection to ${host} was refused. --allow-host ${host} grants it.`
  return `The connection to ${host} was refused: its address is private. For a service on this machine, use localhost and --allow-port ${port}. ${ESCALATE}`
}

/** Guesses from a failed command's output what the sandbox kept from it. */
export function explainFailure(failure: Failure): string[] {
  const { command, output, ports, withheld } = failure
  const lines = output.split('\n').map(line => line.slice(0, MAX_LINE_LENGTH))
  const linesWith = (pattern: RegExp): string[] => lines.filter(line => pattern.test(line)).slice(0, MAX_LINES)
  const pathsIn = (pattern: RegExp): string[] => [
    ...new Set(linesWith(pattern).flatMap(line => pathsOf(line, failure.cwd))),
  ]
  const pathNotes = [
    ...pathsIn(UNREADABLE).flatMap(path => explainHidden(path, failure) ?? []),
    ...pathsIn(UNWRITABLE).flatMap(path => explainReadOnly(path, failure) ?? []),
  ]
  const words = new Set(`${command} ${output}`.match(/\w+/g))
  const refusedPorts = linesWith(NO_CONNECTION).flatMap(line =>
    [...line.matchAll(LOOPBACK_PORT)].map(([, port]) => Number(port)),
  )
  return [
    ...[...new Set(pathNotes)].slice(0, MAX_PATH_NOTES),
    ...(/not a git repository/i.test(output) ? explainRepository(failure) : []),
    ...withheld
      .filter(name => words.has(name))
      .map(name => `${name} is withheld from commands. Unless it is a provider's key, --pass-env ${name} passes it.`),
    ...[...new Set(refusedPorts)]
      .filter(port => !ports.includes(port))
      .map(port => `If port ${port} belongs to a server outside the sandbox, --allow-port ${port} opens it.`),
    ...(linesWith(NO_NETWORK).length > 0
      ? [
          `The only way out is the proxy in $HTTPS_PROXY, to hosts that are approved or named by --allow-host. ${ESCALATE}`,
        ]
      : []),
  ]
}

/** Words that look like paths, but not the name of the program that complains. */
function pathsOf(line: string, cwd: string): string[] {
  const message = line.replace(/^\S+: (?=.*: )/, '')
  const quoted = [...message.matchAll(/['"‘`]([^'"’`]+)['"’`]/g)].map(([, path = '']) => path)
  const words = [...quoted, ...message.split(/[\s'"‘’`:,()]+/).filter(word => /\/|\.\w/.test(word))]
  return words.flatMap(word => tryRealPath(resolve(cwd, word.replace(/^~(?=\/)/, homedir()))) ?? [])
}

function explainRepository({ cwd, policy }: Failure): string[] {
  const root = ancestorsOf(cwd).findLast(folder => !accessTo(folder, policy) && entryAt(`${folder}/.git`))
  return root ? [`The repository in ${root} is outside the sandbox. --add-dir ${root} grants it.`] : []
}

function explainHidden(path: string, { policy }: Failure): string | undefined {
  const access = accessTo(path, policy)
  if (access === 'hidden') return `${path} is hidden from commands, and no flag grants it.`
  if (access || /^\/(proc|dev)(\/|$)/.test(path)) return undefined
  // A missing file counts if its folder is the user's, since the command may have tried to create it.
  const entry = entryAt(path)
  const folder = entry?.isDirectory() ? path : dirname(path)
  const isPrivate = ['/', '/tmp', userHome()].includes(folder)
  if (!entry && (isPrivate || !entryAt(folder))) return undefined
  if (isPrivate) return `${path} is outside the sandbox, which has a ${folder} of its own. ${ESCALATE}`
  return `${path} is outside the sandbox. --add-dir ${folder} grants its folder.`
}

function explainReadOnly(path: string, { policy }: Failure): string | undefined {
  if (policy.writable.length === 0)
    return 'This session is read-only. --permission workspace-write lets commands write.'
  const access = accessTo(path, policy)
  if (access === 'hidden') return undefined
  if (access !== 'writable')
    return `${path} is read-only in the sandbox. --add-dir ${dirname(path)} makes its folder writable.`
  const isProtected =
    policy.protected.some(each => isInside(each, path) || basename(path) === '.git') ||
    path.split('/').some(name => policy.protectedNames.includes(name))
  if (isProtected) return `${path} is protected, so changing it needs approval. Use a file tool, or \`escalate\`.`
  const held = !policy.writable.includes(path) && policy.protected.find(each => isInside(path, each))
  return held
    ? `${path} cannot be moved or removed, since it holds ${held}, which is protected. ${ESCALATE}`
    : undefined
}
