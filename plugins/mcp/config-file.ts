import { applyEdits, modify, parse, parseTree } from 'jsonc-parser'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord, recordAt } from '../../lib/records.ts'

export type Document = Record<string, unknown>

const SERVER_KEYS = ['mcpServers', 'servers', 'mcp_servers']

/** The path at which a file keeps its servers: under one of the usual keys, or at the top with no wrapper. */
export function serversPath(document: Document, file: string): string[] {
  const [key, other] = SERVER_KEYS.filter(name => name in document)
  const fail = (problem: string): never => {
    throw new DscodeError('MCP_CONFIG', {
      message: `${file}: ${problem}.`,
      hint: 'Write {"mcpServers": {"NAME": {…}}}.',
    })
  }
  if (other) fail(`it has both "${key}" and "${other}"`)
  if (key) return isRecord(document[key]) ? [key] : fail(`"${key}" must be an object`)
  if (Object.values(document).some(value => isRecord(value) && ('command' in value || 'url' in value))) return []
  // Claude Code's ~/.claude.json keeps much else, and may have servers only under `projects`.
  if ('projects' in document) return ['mcpServers']
  const stray = Object.keys(document).find(name => !['$schema', 'inputs', 'pluginMcpServers'].includes(name))
  return stray ? fail(`"${stray}" is not a key that holds servers`) : ['mcpServers']
}

/** Sets one value, or with undefined removes it. Comments and the rest of the layout stay. */
export function edited(text: string, path: string[], value: unknown): string {
  const base = parseTree(text) ? text : `${text}${text.trim() ? '\n' : ''}{}\n`
  const indent = /^[ \t]+(?=")/m.exec(base)?.[0] ?? '  '
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
  // The library leaves a lone comma behind when it removes an only key that has a trailing one.
  const isLast = value === undefined && Object.keys(recordAt(parse(base), ...path.slice(0, -1))).join() === path.at(-1)
  const edits = isLast
    ? modify(base, path.slice(0, -1), {}, { formattingOptions })
    : modify(base, path, value, { formattingOptions })
  return applyEdits(base, edits)
}
