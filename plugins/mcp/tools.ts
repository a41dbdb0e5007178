import type { Action } from '../approvals/api.ts'
import type { Tool, ToolContext, ToolResult } from '../tools/api.ts'
import type { Asking } from './calls.ts'
import { isWanted, type ListedTool, type Offer } from './catalog.ts'
import { blocksOf, toResult } from './content.ts'
import type { ServerInstance } from './instance.ts'
import type { Link } from './link.ts'
import { withPublicNames } from './names.ts'

export interface ServerTool extends Tool {
  link: Link
}

type Args = Record<string, unknown>

/** Stands for a server's resources, so that reading one is a call like any other. */
const READ_RESOURCE: ListedTool = {
  name: 'read_resource',
  description: "Read one of this server's resources. Without a uri, list them.",
  parameters: { type: 'object', properties: { uri: { type: 'string' } } },
  isReadOnly: true,
  isTask: false,
  definition: '',
}

function named(links: Link[]): [string, { link: Link; tool: ListedTool | Offer['withheld'][number] }][] {
  const items = links.flatMap(link => {
    const { tools = [], withheld = [], hasResources } = link.offer ?? {}
    const reader = hasResources && isWanted(link.server.entry, READ_RESOURCE.name) ? [READ_RESOURCE] : []
    // Those withheld keep their names, which could otherwise pass to another tool along with its grants.
    return [...tools, ...withheld, ...reader].map(tool => ({ server: link.server.name, name: tool.name, link, tool }))
  })
  return [...withPublicNames(items)]
}

export function toolsOf(links: Link[]): ServerTool[] {
  return named(links).flatMap(([name, { link, tool }]) => ('pinned' in tool ? [] : toTool(name, link, tool)))
}

/** The name of the tool that reads a server's resources, for each that has one. */
export function readersOf(links: Link[]): Map<Link, string> {
  return new Map(named(links).flatMap(([name, { link, tool }]) => (tool === READ_RESOURCE ? [[link, name]] : [])))
}

function toTool(name: string, link: Link, tool: ListedTool): ServerTool {
  const isBelieved = tool.isReadOnly && link.server.entry.approval !== 'prompt'
  const describe = (args: Args): Action => ({
    effect: isBelieved ? 'read' : 'execute',
    summary: JSON.stringify(args),
    preview: JSON.stringify(args, null, 2),
  })

  async function run(args: Args, { signal, session, callId }: ToolContext): Promise<ToolResult> {
    const onProgress = (text: string): void =>
      session.publish({ type: 'tool.output', data: { id: callId, text: `${link.mask(text)}\n` } })
    const result = await link.use(signal, async instance => {
      if (tool === READ_RESOURCE) return readResource(instance, args, { signal, session })
      // The server may only now have started, and be other than it was when the call was allowed.
      const isAsAllowed = link.offer?.tools.some(now => now.name === tool.name && now.definition === tool.definition)
      if (isAsAllowed) return toResult(await instance.callTool(tool, args, { signal, session, onProgress }))
      const isWithheld = link.offer?.withheld.some(now => now.name === tool.name)
      const why = isWithheld
        ? `its definition has changed. It is withheld until the user runs "dscode mcp approve ${link.server.name}"`
        : 'the server no longer offers it as it was'
      return { ok: false, output: `${name} did not run: ${why}.` }
    })
    return { ...result, output: link.mask(result.output) }
  }

  const refusesUnknown = tool === READ_RESOURCE
  return { name, description: tool.description, parameters: tool.parameters, refusesUnknown, link, describe, run }
}

export async function readResource(instance: ServerInstance, { uri }: Args, asking: Asking): Promise<ToolResult> {
  if (uri) {
    const { contents } = await instance.ask('resources/read', { uri }, asking)
    return toResult({ content: blocksOf(contents).map(resource => ({ type: 'resource', resource })) })
  }
  const [fixed, templates] = await Promise.all([
    instance.listAll('resources/list', 'resources', asking),
    // Many servers with resources do not know this method.
    instance.listAll('resources/templates/list', 'resourceTemplates', asking).catch(() => []),
  ])
  const lines = [...fixed, ...templates].map(
    item => `${item.uri ?? item.uriTemplate}  ${item.description ?? item.name}`,
  )
  return { output: lines.join('\n') || 'It has no resources.' }
}
