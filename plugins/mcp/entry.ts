import * as z from 'zod'
import { isRecord } from '../../lib/records.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'

const text = z.union([z.string(), z.number(), z.boolean()], 'must be a string').transform(String)
const texts = z.record(z.string(), text).default({})
const seconds = z.coerce.number().positive().max(MAX_TIMER_SECONDS)
const connection = z
  .union([z.string(), z.object({ credentialRef: z.string() })])
  .transform(given => (typeof given === 'string' ? given : given.credentialRef).replace(/^provider:/, ''))

export const schema = z.object({
  /** How to talk to the server. For a `url`, the default is `http`, which falls back to `sse`. */
  type: z.enum(['stdio', 'http', 'sse'], 'must be stdio, http or sse').optional(),
  /** The program of a local server. An entry has either this or a `url`. */
  command: z.string().trim().min(1).optional(),
  /** The program's arguments. */
  args: z.array(text).default([]),
  /**
   * Where it starts. By default the workspace, or your home if that is not trusted. A trusted workspace is also its
   * MCP root, unless its arguments name a folder.
   */
  cwd: z.string().optional(),
  /**
   * Its environment variables, by value. Unless you give more, it gets only `PATH`, `HOME`, and the user, shell,
   * locale, proxy and certificate settings.
   */
  env: texts,
  /** A file to read more variables from. */
  envFile: z.string().optional(),
  /** Variables of yours that it gets, by name. */
  envVars: z.array(z.string()).default([]),
  /**
   * `{"NAME": "CONNECTION"}` gives it that connection's key in the variable `NAME`. Only your own `mcp.json` can do
   * so.
   */
  credentialEnv: z.record(z.string(), connection).default({}),
  /** The address of a remote server. */
  url: z.string().trim().min(1).optional(),
  /** Headers for each request. They go to no other origin. */
  headers: texts,
  /** How `dscode mcp login` signs in. Without a client, dscode registers one. */
  oauth: z
    .object({
      /** The id of a client that you have registered. */
      clientId: z.string().optional(),
      /** That client's secret. */
      clientSecret: z.string().optional(),
      /** The address of a client metadata document, which stands in for a registered client. */
      clientMetadataUrl: z.string().optional(),
      /** The loopback port that the browser returns to. */
      callbackPort: z.int().min(1).max(65535).optional(),
      /** The scope to ask for; `scopes` takes a list. If the server later wants a wider one, log in again. */
      scope: z.string().optional(),
    })
    .default({}),
  /** `false` turns the server off. */
  enabled: z.boolean().default(true),
  /** Offer only these tools, by the server's own names for them. */
  enabledTools: z.array(z.string()).optional(),
  /** Leave out these tools, by the server's own names for them. */
  disabledTools: z.array(z.string()).default([]),
  /**
   * Which calls ask. `prompt`: all. `writes`: all but those of tools that the server marks read-only. `auto`: none.
   * Only your own `mcp.json` can loosen it.
   */
  approval: z.enum(['prompt', 'writes', 'auto'], 'must be prompt, writes or auto').default('prompt'),
  /**
   * Whether a local server runs in the sandbox. A project's servers do, and only your own `mcp.json` can exempt
   * one.
   */
  sandbox: z.boolean().optional(),
  /** How long the server may take to start. */
  startupTimeoutSeconds: seconds.default(30),
  /** How long a call may take. A report of progress renews it. */
  toolTimeoutSeconds: seconds.default(60),
})

/** One server's config, in one spelling. It has either a `command` or a `url`. */
export type Entry = z.infer<typeof schema>

const fold = (key: string): string => key.replace(/[_-]/g, '').toLowerCase()

const KEYS = new Map<string, string>([
  ...Object.keys(schema.shape).map(key => [fold(key), key] as const),
  ['transport', 'type'],
  ['serverurl', 'url'],
  ['httpurl', 'url'],
  ['httpheaders', 'headers'],
  ['approvalmode', 'approval'],
  ['startuptimeoutsec', 'startupTimeoutSeconds'],
  ['tooltimeoutsec', 'toolTimeoutSeconds'],
])

/** What other programs keep in an entry, and which changes nothing here. */
const IGNORED = /^(\$.*|\/\/.*|name|description|comment|note|version|gallery)$/

/** Other programs' spellings, as ours. */
export function respell(given: Record<string, unknown>): { fields: Record<string, unknown>; unknown: string[] } {
  const fields: Record<string, unknown> = {}
  const unknown: string[] = []
  const headers: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(given)) {
    const folded = fold(key)
    const known = KEYS.get(folded)
    if (value === null || value === undefined) continue
    if (known) fields[known] = value
    else if (folded === 'disabled') fields.enabled = typeof value === 'boolean' ? !value : value
    else if (folded === 'bearertokenenvvar') headers.Authorization = `Bearer \${${value}}`
    else if (folded === 'envhttpheaders' && isRecord(value)) {
      for (const [name, variable] of Object.entries(value)) headers[name] = `\${${variable}}`
    } else if (folded === 'startuptimeoutms' && typeof value === 'number') {
      fields.startupTimeoutSeconds ??= value / 1000
    } else if (folded === 'timeout' && typeof value === 'number') {
      // Some programs count it in seconds, and some in milliseconds.
      fields.toolTimeoutSeconds = value >= 1000 ? value / 1000 : value
    } else if (!IGNORED.test(folded) && !(Array.isArray(value) && value.length === 0)) unknown.push(key)
  }
  if (isRecord(fields.oauth)) {
    const { scopes, ...oauth } = fields.oauth
    fields.oauth = scopes ? { scope: [scopes].flat().join(' '), ...oauth } : oauth
    const known = schema.shape.oauth.unwrap().shape
    unknown.push(...Object.keys(oauth).flatMap(key => (Object.hasOwn(known, key) ? [] : `oauth.${key}`)))
  }
  if (Object.keys(headers).length > 0) fields.headers = { ...headers, ...(fields.headers as object) }
  if (typeof fields.type === 'string') fields.type = fold(fields.type).replace('streamablehttp', 'http')
  if (fields.approval === 'approve') fields.approval = 'auto'
  return { fields, unknown }
}

/** Throws, naming the cause, unless the fields describe a server that can be reached. */
export function parseEntry(fields: Record<string, unknown>): Entry {
  if (fields.type === 'ws') throw new Error('WebSocket servers are not supported; use its http or sse address')
  const { data: entry, error } = schema.safeParse(fields)
  if (!entry) throw new Error(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '))
  if (entry.command && entry.url) throw new Error('it has both a "command" and a "url"')
  if (!entry.command && !entry.url) throw new Error('it needs a "command" or a "url"')
  if (entry.type && (entry.type === 'stdio') !== Boolean(entry.command)) {
    throw new Error(`the type ${entry.type} needs a "${entry.command ? 'url' : 'command'}"`)
  }
  if (entry.url && Object.keys(entry.credentialEnv).length > 0) throw new Error('"credentialEnv" needs a "command"')
  return entry
}
