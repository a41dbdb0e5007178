import { textOf } from '../../kit/content.ts'
import { namesFor } from '../../kit/synonyms.ts'
import type { ToolSchema } from '../models/api.ts'
import type { Tool, ToolContext } from '../tools/api.ts'

export const SEARCH = 'mcp_search'
const SHOWN = 5
const NAMED = 60

interface Source {
  /** The MCP tools that the session may call. Unless it has the `wanted` one, this waits for servers that are starting. */
  callable(context: ToolContext, wanted?: string): Promise<ToolSchema[]>
  /** The instructions of the servers that have these tools. */
  adviceOn(context: ToolContext, names: string[]): string[]
}

/** Two tools whose schemas never change, in the place of many. */
export function gatewayTools({ callable, adviceOn }: Source): Tool[] {
  const search: Tool = {
    name: SEARCH,
    description: "Find tools of the user's MCP servers by keywords or name. Gives their schemas, for mcp_call.",
    parameters: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
    synonyms: { keywords: 'query' },
    refusesUnknown: true,
    describe: ({ query }) => ({ effect: 'session', summary: String(query) }),
    async run({ query }, context) {
      const tools = await callable(context)
      const found = rank(tools, String(query))
      const best = found.slice(0, 1).map(({ name }) => name)
      return [report(tools, found), ...adviceOn(context, best)].join('\n\n')
    },
  }
  const call: Tool = {
    name: 'mcp_call',
    description: 'Call an MCP tool that mcp_search found.',
    parameters: {
      type: 'object',
      properties: { name: { type: 'string' }, arguments: { type: 'object' } },
      required: ['name'],
    },
    synonyms: {
      ...namesFor('name', 'tool', 'tool_name'),
      ...namesFor('arguments', 'args', 'input', 'parameters', 'params'),
    },
    refusesUnknown: true,
    // The call that it makes is judged by itself, under its own name.
    describe: ({ name }) => ({ effect: 'session', summary: String(name) }),
    async run(args, context) {
      const name = String(args.name)
      const exists = (await callable(context, name)).some(tool => tool.name === name)
      if (!exists) throw new Error(`There is no MCP tool named "${name}". Find its name with ${SEARCH}.`)
      const { ok, content } = await context.call({ name, arguments: args.arguments ?? {} })
      return { ok, output: textOf(content), images: content.filter(part => part.type === 'image') }
    },
  }
  return [search, call]
}

function report(tools: ToolSchema[], found: ToolSchema[]): string {
  const lines = found.slice(0, SHOWN).map(tool => JSON.stringify(tool))
  const rest = found.length > 0 ? found.slice(SHOWN) : tools
  const names = rest.slice(0, NAMED).map(({ name }) => name)
  if (rest.length > NAMED) names.push(`and ${rest.length - NAMED} more`)
  if (found.length === 0) return `No tool matches. There are: ${names.join(', ') || 'none'}.`
  return [...lines, ...(names.length > 0 ? [`Weaker matches: ${names.join(', ')}.`] : [])].join('\n')
}

/** A rare word counts for more than a common one, and a word of the name for more than one of the description. */
function rank(tools: ToolSchema[], query: string): ToolSchema[] {
  const scored = tools.map(tool => {
    const isNamed = tool.name === query.trim() || tool.name.endsWith(`__${query.trim()}`)
    const [name, description] = [tool.name.toLowerCase(), tool.description.toLowerCase()]
    return { tool, name, description, score: isNamed ? 1000 : 0 }
  })
  for (const word of new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))) {
    const stem = word.replace(/(?<=...)s$/, '')
    const hits = scored.filter(({ name, description }) => name.includes(stem) || description.includes(stem))
    for (const hit of hits) hit.score += Math.log(1 + tools.length / hits.length) * (hit.name.includes(stem) ? 3 : 1)
  }
  const matches = scored.filter(({ score }) => score > 0)
  return matches.sort((a, b) => b.score - a.score || a.name.length - b.name.length).map(({ tool }) => tool)
}
