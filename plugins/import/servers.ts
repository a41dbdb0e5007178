import { join } from 'node:path'
import { isRecord, recordAt, withSortedKeys } from '../../lib/records.ts'
import type { Context } from './dependencies.ts'
import { readJson, saveJson, type Table } from './files.ts'
import type { Findings } from './item.ts'
import { withoutKeys } from './keys.ts'

/** Those of Claude Code and then of Codex, which mcp.json takes as they are spelled. */
const FIELDS = [
  ...['type', 'command', 'args', 'env', 'cwd', 'url', 'headers', 'oauth', 'timeout'],
  ...['env_vars', 'bearer_token_env_var', 'http_headers', 'env_http_headers', 'enabled'],
  ...['enabled_tools', 'disabled_tools', 'startup_timeout_sec', 'startup_timeout_ms', 'tool_timeout_sec'],
]

interface Servers {
  source: string
  servers: Table
  /** The only folder in which they are used. */
  project?: string
}

export function findServers({ host }: Context, findings: Findings, { source, servers, project }: Servers): void {
  const target = { home: host.home, file: join(host.home, 'mcp.json') }
  const pathIn = (saved: Table): string[] => (project ? ['projects', project, 'mcpServers'] : serversPath(saved))

  for (const [name, given] of Object.entries(servers)) {
    if (!isUsable(given)) {
      findings.skip(source, `the server ${name}: it needs a command, or an http or sse address`)
      continue
    }
    findings.skipOthers(source, { record: given, used: FIELDS, under: `the server ${name}` })
    const entry: Table = pick(given)
    const { value, keys } = keyless(entry, name)
    findings.add({
      id: `mcp:${name}${project ? `@${project}` : ''}`,
      source,
      value,
      keys,
      notes: entry.command ? ['It runs with your own rights.'] : [],
      async state() {
        const saved = readJson(target.file)
        const present = recordAt(saved, ...pathIn(saved))
        if (!Object.hasOwn(present, name)) return 'new'
        if (outline(present[name]) === outline(entry)) return 'present'
        return outline(present[name]) === outline(value) ? 'keyless' : 'conflict'
      },
      copy({ withKeys }) {
        const saved = readJson(target.file)
        const path = [...pathIn(saved), name]
        const earlier = recordAt(saved, ...path)
        const { enabled = entry.enabled } = earlier
        return saveJson(target, path, { ...earlier, ...(withKeys ? entry : value), enabled })
      },
    })
  }
}

function isUsable(given: unknown): given is Table {
  if (!isRecord(given) || !/^(stdio|sse|.*http)$/i.test(String(given.type ?? 'stdio'))) return false
  return typeof (given.command ?? given.url) === 'string'
}

function pick(given: Table): Table {
  return Object.fromEntries(Object.entries(given).filter(([key]) => FIELDS.includes(key)))
}

/** The values of `env_http_headers` are names of variables, whatever their headers are called. */
function keyless(entry: Table, name: string): { value: Table; keys: string[] } {
  const { value, keys } = withoutKeys(
    { ...entry, env_http_headers: Object.entries(recordAt(entry, 'env_http_headers')) },
    name,
  )
  const { env_http_headers: pairs, ...rest } = value
  return { value: entry.env_http_headers ? { ...rest, env_http_headers: Object.fromEntries(pairs) } : rest, keys }
}

/** Under whichever key the file uses already, or under none. */
function serversPath(saved: Table): string[] {
  const key = ['mcpServers', 'servers', 'mcp_servers'].find(name => name in saved)
  const isBare = Object.values(saved).some(value => isRecord(value) && ('command' in value || 'url' in value))
  return !key && isBare ? [] : [key ?? 'mcpServers']
}

/** Leaves out what the user may have changed since: the names of variables, and what "mcp enable" sets. */
function outline(entry: unknown): string {
  const { enabled, approval, sandbox, ...rest } = recordAt(entry)
  return JSON.stringify(rest, withSortedKeys).replace(/\$\{\w+\}/g, '$')
}
