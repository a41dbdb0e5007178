import { oneLine } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { McpServerInfo } from './api.ts'
import type { Link } from './link.ts'
import type { InvalidServer, Server } from './servers.ts'

/** A server, and the link to it unless it is disabled or has a `problem`. */
export interface Slot {
  server: Server | InvalidServer
  link?: Link
  problem?: string
}

/** `areKeysNamed`: the user hears elsewhere of the unused keys of a file. */
export function warningsOf({ server, link }: Slot, { areKeysNamed = false } = {}): string[] {
  if (!server.entry) return []
  const keys = areKeysNamed && server.file ? [] : server.unusedKeys
  return [
    ...keys.map(key => `The key "${key}" is unknown, and ignored.`),
    ...server.warnings,
    ...(link?.launch.warnings ?? []),
    ...(link?.offer?.warnings ?? []),
    ...(link?.isUnconfined ? ['It runs outside the sandbox, since the permission is full access.'] : []),
  ]
}

export function infoOf({ server, link, problem }: Slot): McpServerInfo {
  const { name, scope, entry } = server
  const names = (items: { name: string }[] = []): string[] => items.map(item => item.name)
  const { tools, withheld, prompts } = link?.offer ?? {}
  return {
    name,
    scope,
    transport: entry && (entry.command ? 'stdio' : (entry.type ?? 'http')),
    // A query often holds a key.
    target: entry?.url?.replace(/\?.*/, '?…') ?? [entry?.command ?? '', ...(entry?.args ?? [])].join(' '),
    approval: entry?.approval ?? 'prompt',
    sandbox: Boolean(server.entry && server.isSandboxed),
    state: problem ? 'invalid' : stateOf(link),
    problem: problem ?? link?.problem,
    warnings: warningsOf({ server, link }),
    tools: names(tools),
    withheld: names(withheld),
    prompts: names(prompts),
  }
}

function stateOf(link: Link | undefined): McpServerInfo['state'] {
  if (!link) return 'disabled'
  if (link.starting) return 'starting'
  if (link.problem) return 'failed'
  if (!link.offer) return 'new'
  if (link.offer.withheld.length > 0) return 'changed'
  return link.isRunning ? 'running' : 'ready'
}

/** What the user should hear about a server, as sentences. */
export function remarksOn({ name, problem, withheld, warnings }: McpServerInfo): string[] {
  const changed = `Changed, and withheld until "dscode mcp approve ${name}": ${oneLine(withheld.join(', '), 200)}.`
  return [...(problem ? [problem] : []), ...(withheld.length > 0 ? [changed] : []), ...warnings]
}

export function listText({ servers, problems }: { servers: McpServerInfo[]; problems: string[] }): string {
  const blocks = servers.map(server => {
    const { name, state, scope, approval, sandbox, target, tools, prompts } = server
    const offers = [
      tools.length > 0 && counted(tools.length, 'tool'),
      prompts.length > 0 && counted(prompts.length, 'prompt'),
    ]
    const facts = [state, ...offers, scope, `approval ${approval}`, sandbox && 'sandboxed'].filter(Boolean)
    const details = [oneLine(target, 200), ...remarksOn(server)].filter(Boolean)
    return [`${name}: ${facts.join(', ')}`, ...details].join('\n  ')
  })
  return [...blocks, ...problems].join('\n') || 'There are no MCP servers. Add one with "dscode mcp add".'
}
