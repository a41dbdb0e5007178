import { resolve } from 'node:path'
import * as z from 'zod'
import { defineTool } from '../../kit/define-tool.ts'
import { messageOf } from '../../lib/errors.ts'
import { expandHome, shortPath } from '../../lib/paths.ts'
import { statIfReachable } from '../../lib/peek.ts'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import { sourceText } from '../../lib/source-text.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Tool, ToolContext, ToolResult } from '../tools/api.ts'
import { ProjectFiles } from './files.ts'
import type { Pool } from './pool.ts'
import type { Place } from './protocol.ts'
import { type Found, filesNaming, lookUp, ofQualifier } from './symbols.ts'

const WAIT_SECONDS = 30
const MAX_LINES = 100

const parameters = z.object({
  action: z.enum(['definition', 'references']),
  symbol: z.string().trim().min(1),
  path: z.string().optional().describe('A file or folder that defines or uses it'),
})
type Args = z.infer<typeof parameters>

export function lspTool(pool: Pool, secrets: Secrets): Tool {
  const folderOf = (cwd: string, path = '.'): string => realOrGiven(resolve(cwd, expandHome(path)))
  const tool = defineTool<Args>({
    name: 'lsp',
    description: "Find a symbol's definition or references by its name, with a language server.",
    parameters,
    synonyms: { operation: 'action', name: 'symbol', query: 'symbol', file: 'path', file_path: 'path' },
    describe: ({ action, symbol, path }, { cwd }) => ({
      effect: 'read',
      summary: `${action} of ${symbol}`,
      reads: [folderOf(cwd, path)],
    }),
    run: (args, context) => search({ pool, secrets }, { ...args, path: folderOf(context.cwd, args.path) }, context),
  })
  return tool as unknown as Tool
}

async function search(
  { pool, secrets }: { pool: Pool; secrets: Secrets },
  { action, symbol, path }: Required<Args>,
  context: ToolContext,
): Promise<ToolResult> {
  const { session, cwd } = context
  if (!statIfReachable(path))
    throw new Error(`${shortPath(path, cwd)} does not exist. Leave out path to search everywhere.`)
  const mayShow = (file: string): boolean => context.mayRead(realOrGiven(file))
  const [found, notes]: [Found[], string[]] = [[], []]
  let hasFailed = false
  for (const server of pool.servers(session)) {
    const sources = new ProjectFiles(cwd, server).sources().filter(mayShow)
    const files = await filesNaming(symbol, sources, context.signal)
    const starts = files.filter(file => isInside(path, file.path))
    if (starts.length === 0) continue
    try {
      const instance = await pool.get(session, server)
      const answer = await instance.run(WAIT_SECONDS, [], client =>
        lookUp({
          client,
          files,
          starts,
          withReferences: action === 'references',
          isOpen: file => instance.isOpen(file),
        }),
      )
      found.push(...answer.found)
      if (answer.isPartial)
        notes.push('The name is common, so other symbols may have it too. Give a path to choose one.')
    } catch (error) {
      hasFailed = true
      notes.push(oneLine(`The language server ${server.id} ${messageOf(error)}. Use grep instead.`, 400))
    }
  }
  const lines = render(ofQualifier(symbol, found), { cwd, mayShow, secrets })
  if (found.length === 0 && !hasFailed) lines.push(`No language server knows a symbol "${symbol}" there. Try grep.`)
  return {
    ok: found.length > 0 || !hasFailed,
    output: [...lines, ...notes].join('\n'),
    details: { summary: counted(found.length, 'definition') },
  }
}

function render(
  found: Found[],
  { cwd, mayShow, secrets }: { cwd: string; secrets: Secrets; mayShow(path: string): boolean },
): string[] {
  const texts = new Map<string, string[] | undefined>()
  function show({ path, line, character }: Place): string {
    if (!texts.has(path)) texts.set(path, sourceText(path)?.split('\n'))
    return `${shortPath(path, cwd)}:${line + 1}:${character + 1}: ${oneLine(secrets.mask(texts.get(path)?.[line] ?? ''), 200)}`
  }
  const lines = found.flatMap(({ definition, references }): (() => string)[] => {
    const heading = () =>
      mayShow(definition.path) ? `Defined at ${show(definition)}` : 'Defined in a file that you may not read.'
    const shown = references?.filter(({ path }) => mayShow(path))
    if (!shown) return [heading]
    return [heading, () => `${counted(shown.length, 'reference')}:`, ...shown.map(place => () => show(place))]
  })
  const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more lines`] : []
  return [...lines.slice(0, MAX_LINES).map(line => line()), ...more]
}
