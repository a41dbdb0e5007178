import { dirname, join } from 'node:path'
import { messageOf } from '../../lib/errors.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { byName, isRecord, recordAt } from '../../lib/records.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import type { McpServerInfo } from './api.ts'
import { type Document, serversPath } from './config-file.ts'
import { type Dependencies, PROJECT_FILES, USER_FILE } from './dependencies.ts'
import { type Entry, parseEntry, respell } from './entry.ts'

/** Where a server was written down. */
export interface Origin {
  name: string
  scope: McpServerInfo['scope']
  workspace: string
  /** The file that holds it, and its place in that file. */
  file?: string
  path: string[]
  /** Its `${…}` are not variables. */
  isLiteral?: boolean
}

export interface Server extends Origin {
  /** What its pins are stored under. */
  id: string
  /** The folder of its file. */
  folder: string
  entry: Entry
  isSandboxed: boolean
  warnings: string[]
  /** The keys of its entry that mean nothing here. */
  unusedKeys: string[]
}

export type InvalidServer = Origin & { entry?: undefined; problem: string }

export interface Servers {
  /** In order of name. */
  all: (Server | InvalidServer)[]
  /** Those that another of the same name hides. */
  shadowed: Origin[]
  problems: string[]
}

type Written = Origin & { given: unknown }

/** What the user may set on a server that someone else defines. */
const ADJUSTABLE = [
  'enabled',
  'approval',
  'sandbox',
  'env',
  'headers',
  'envVars',
  'credentialEnv',
  'oauth',
  'enabledTools',
  'disabledTools',
  'startupTimeoutSeconds',
  'toolTimeoutSeconds',
]

/** The place in the user's file for their own settings on a server. */
export function settingsPath({ scope, workspace, name, path }: Origin): string[] {
  if (scope === 'project') return ['projects', workspace, 'projectMcpServers', name]
  return scope === 'plugin' ? ['pluginMcpServers', name] : path
}

export function idOf({ scope, workspace, name, path }: Origin): string {
  return JSON.stringify(scope === 'project' || path[0] === 'projects' ? [scope, name, workspace] : [scope, name])
}

/** A broken file or entry costs only itself. Among servers of one name, the last source below wins. */
export async function readServers(
  deps: Dependencies,
  options: { workspace: string; extra?: Document },
): Promise<Servers> {
  const { workspace, extra = {} } = options
  const problems: string[] = []
  const userFile = join(deps.host.home, USER_FILE)
  const inFile = (file: string, scope: Origin['scope'], read: () => string | undefined) => {
    try {
      const document = parseJsonObject(read() ?? '', file)
      return { document, written: entriesAt(document, { scope, workspace, file, path: serversPath(document, file) }) }
    } catch (error) {
      problems.push(messageOf(error))
      return undefined
    }
  }
  const user = inFile(userFile, 'user', () => readTextIfPresent(userFile))
  const project = PROJECT_FILES.map(path =>
    inFile(join(workspace, path), 'project', () => deps.trust.projectCode({ path, workspace })),
  )
  const others = [...(await fromPlugins(deps, workspace, problems)), ...project.flatMap(file => file?.written ?? [])]
  // The user's file may be what disables or narrows them.
  if (!user && others.length > 0) problems.push('Until then, the servers of the project and of plugins stay off.')
  const localPath = ['projects', workspace, 'mcpServers']
  const local = entriesAt(user?.document ?? {}, { scope: 'user', workspace, file: userFile, path: localPath })
  const written = [
    ...(user ? [...user.written, ...others, ...local] : []),
    ...entriesAt(extra, { scope: 'session', workspace, path: [] }),
  ]
  const winners = new Map(written.map(server => [server.name, server]))
  const all = [...winners.values()].map(server => understand(server, user?.document ?? {}))
  const shadowed = written.filter(server => winners.get(server.name) !== server)
  return { all: all.sort(byName), shadowed, problems }
}

function entriesAt(document: Document, origin: Omit<Origin, 'name'>): Written[] {
  const isOurs = (key: string): boolean =>
    origin.path.length === 0 && ['$schema', 'projects', 'pluginMcpServers'].includes(key)
  return Object.entries(recordAt(document, ...origin.path))
    .filter(([name]) => !isOurs(name))
    .map(([name, given]) => ({ ...origin, name, path: [...origin.path, name], given }))
}

async function fromPlugins({ packages }: Dependencies, workspace: string, problems: string[]): Promise<Written[]> {
  const added = await packages?.contributions().catch(error => void problems.push(messageOf(error)))
  return (added ?? []).flatMap(plugin =>
    Object.entries(plugin.mcpServers).map(([name, given]) => {
      const isLiteral = plugin.kind === 'agent-plugin'
      return { name: `${plugin.id}/${name}`, scope: 'plugin' as const, workspace, path: [], given, isLiteral }
    }),
  )
}

function understand({ given, ...origin }: Written, user: Document): Server | InvalidServer {
  try {
    if (!isRecord(given)) throw new Error('it must be an object')
    const { fields, unknown } = respell(given)
    const isAdjustable = origin.scope === 'project' || origin.scope === 'plugin'
    const settings = isAdjustable ? respell(recordAt(user, ...settingsPath(origin))).fields : {}
    const warnings = origin.scope === 'user' ? [] : dropLoosening(fields, { origin, settings })
    const entry = parseEntry(adjusted(fields, settings))
    const isSandboxed = Boolean(entry.command) && (entry.sandbox ?? origin.scope === 'project')
    const folder = origin.file ? dirname(origin.file) : origin.workspace
    return { ...origin, id: idOf(origin), folder, entry, isSandboxed, warnings, unusedKeys: unknown }
  } catch (error) {
    return { ...origin, problem: `Its entry${origin.file ? ` in ${origin.file}` : ''} is wrong: ${messageOf(error)}.` }
  }
}

/** Takes out what only the user may say, and returns a warning for each. */
function dropLoosening(fields: Document, { origin, settings }: { origin: Origin; settings: Document }): string[] {
  const loosens = {
    approval: fields.approval !== undefined && fields.approval !== 'prompt',
    credentialEnv: fields.credentialEnv !== undefined,
    sandbox: origin.scope === 'project' && fields.sandbox === false,
  }
  const keys = Object.entries(loosens).flatMap(([key, isLoose]) => (isLoose ? key : []))
  for (const key of keys) delete fields[key]
  return keys
    .filter(key => !(key in settings))
    .map(key => `Its "${key}" is ignored: only your own ${USER_FILE} can set that.`)
}

function adjusted(fields: Document, settings: Document): Document {
  const result = { ...fields }
  for (const [key, value] of Object.entries(settings)) {
    if (!ADJUSTABLE.includes(key)) throw new Error(`your settings for it cannot change "${key}"`)
    result[key] = isRecord(value) ? { ...recordAt(fields, key), ...value } : value
  }
  return result
}
