import { realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { expandHome } from '../../lib/paths.ts'
import { isFolder } from '../../lib/peek.ts'
import { isInside } from '../../lib/real-path.ts'
import { readText } from '../../lib/text-file.ts'
import { splitWords } from '../../lib/words.ts'
import type { Environment } from '../processes/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { Server } from './servers.ts'
import { Variables } from './variables.ts'

/** Enough to find programs, and to reach the network as the user's other programs do. */
const INHERITED =
  /^(HOME|LOGNAME|USER|PATH|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+|(https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i
const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|(API|ACCESS|PRIVATE)[_-]?KEY|TOKEN(?![A-Z])|(^|[_-])(KEY|PAT|AUTH|AUTHORIZATION|COOKIE)$/i

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !/[_-](FILE|PATH|DIR|URL|ENV|VAR|NAME)$/i.test(name)
}

/** A server's entry with its variables filled in. It holds secrets, so it is never stored or shown. */
export interface Launch {
  argv: string[]
  cwd: string
  /** The folder that it is told to work on. */
  root?: string
  env: Environment
  url?: URL
  headers: Record<string, string>
  clientSecret?: string
  /** Values to mask in all that the server says. */
  secrets: string[]
  warnings: string[]
}

export function resolveLaunch(deps: Dependencies, server: Server): Launch {
  const { entry, workspace } = server
  const variables = new Variables(deps, server)
  const expand = (text: string): string => (server.isLiteral ? text : variables.expand(text))
  const expandPath = (text: string): string => expand(expandHome(text))
  const expandAll = (record: Environment): Environment =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]))
  const forwarded = entry.envVars.map(name => [name, variables.read(name)]).filter(([, value]) => value !== undefined)
  const fromFile = entry.envFile ? readEnvFile(server, expandPath(entry.envFile)) : {}
  for (const [name, value] of Object.entries(fromFile)) variables.vet(name, value)
  const env: Environment = { ...fromFile, ...Object.fromEntries(forwarded), ...expandAll(entry.env) }
  const headers = expandAll(entry.headers)
  // Launchers such as npx run code that they find in their folder.
  const usualFolder = deps.trust.isTrusted(workspace) || server.isSandboxed ? workspace : homedir()
  const launch = {
    argv: entry.command ? commandLine(entry.command, entry.args).map(expandPath) : [],
    cwd: entry.cwd ? resolve(workspace, expandPath(entry.cwd)) : usualFolder,
    url: entry.url ? parseUrl(expand(entry.url), entry.url) : undefined,
    clientSecret: entry.oauth.clientSecret && expand(entry.oauth.clientSecret),
  }
  const secrets = [...Object.entries({ ...env, ...headers }), ...variables.used]
    .flatMap(([name, value]) => (isSecretName(name) ? value.replace(/^(Bearer|Basic) /, '') : []))
    .filter(value => value.length >= 8)
  // Servers put a root in the place of the folders that their command names, which would undo the user's choice.
  const namesFolder = launch.argv.slice(1).some(word => isFolder(resolve(launch.cwd, word)))
  const root = entry.command && usualFolder === workspace && !namesFolder ? workspace : undefined
  return { ...launch, root, env, headers, secrets, warnings: [...variables.warnings] }
}

/** Cursor takes a whole line as the command, as in `npx -y server`. A path may have spaces, so it is never split. */
function commandLine(command: string, args: string[]): string[] {
  return [...(/^[\w.-]+\s/.test(command) ? splitWords(command) : [command]), ...args]
}

/** The whole environment of a server's process. */
export async function environmentOf(deps: Dependencies, { entry }: Server, launch: Launch): Promise<Environment> {
  const inherited = Object.entries(deps.processes.environment()).filter(([name]) => INHERITED.test(name))
  const env = { ...Object.fromEntries(inherited), ...launch.env }
  for (const [name, id] of Object.entries(entry.credentialEnv)) {
    if (!deps.providers) throw new Error('"credentialEnv" needs the providers row, which is off.')
    env[name] = await deps.providers.key({ id })
  }
  return env
}

export function parseUrl(text: string, asWritten = text): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`"${asWritten}" is not an http:// or https:// address.`)
  if (url.username || url.password) throw new Error('Its address holds a login. Put that in an Authorization header.')
  return url
}

function readEnvFile({ scope, workspace }: Server, path: string): Environment {
  const file = resolve(workspace, path)
  const text = readText(file)
  if (scope === 'project' && !isInside(workspace, realpathSync(file))) {
    throw new Error(`Its "envFile" ${file} is outside the project.`)
  }
  return parseEnv(text) as Environment
}
