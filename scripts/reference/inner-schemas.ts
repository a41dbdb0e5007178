// Settings that a row's schema does not show, because they are checked only when they are used.
import { join } from 'node:path'
import { packageRoot } from '../../lib/package-root.ts'
import type { JsonSchema } from '../../lib/schema.ts'
import { schema as serverEntry } from '../../plugins/mcp/entry.ts'
import { messagesOptions } from '../../plugins/models/anthropic/options.ts'
import { schema as chatOptions } from '../../plugins/models/chat/options.ts'
import { schema as responsesOptions } from '../../plugins/models/responses/adapter.ts'
import { toJsonSchema } from '../release/schemas.ts'
import { commentsOf, described } from './key-comments.ts'

const adapter = (id: string, file: string, constant: string, schema: unknown) => ({
  row: 'models',
  heading: `Options of ${id}`,
  where: `These go under \`connections.NAME.options\`, for a connection whose \`adapter\` is \`${id}\`.`,
  file,
  constant,
  schema,
})

const INNER = [
  adapter('openai_compat', 'chat/options.ts', 'schema', chatOptions),
  adapter('openai_responses', 'responses/adapter.ts', 'schema', responsesOptions),
  adapter('anthropic', 'anthropic/options.ts', 'messagesOptions', messagesOptions),
  {
    row: 'mcp',
    heading: 'Keys of an MCP server',
    where: "These go in a [server's entry](mcp.md) in your `mcp.json` or a project's `.mcp.json`, not in an overlay.",
    file: 'entry.ts',
    constant: 'schema',
    schema: serverEntry,
  },
]

export function innerSchemasOf(id: string): { heading: string; where: string; schema: JsonSchema }[] {
  return INNER.filter(({ row }) => row === id).map(({ heading, where, file, constant, schema }) => {
    const path = join(packageRoot, 'plugins', id, file)
    return { heading, where, schema: described(toJsonSchema(schema), commentsOf(path, constant)) }
  })
}
