import { applyEdits, modify, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'

export type Document = Record<string, unknown>

const SERVER_KEYS = ['mcpServers', 'servers', 'mcp_servers']
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true }

/** JSON as people type it, with comments and trailing commas. A key that appears twice is ambiguous, and refused. */
export function parseDocument(source: string, file: string): Document {
  const text = source.replace(/^\ufeff/, '')
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, LENIENT)
  const fail = (offset: number, problem: string): never => {
    const line = text.slice(0, offset).split(/\r\n|\r|\n/).length
    throw new DscodeError('MCP_CONFIG', { message: `${file}:${line}: ${problem}.`, hint: 'Correct the file.' })
  }
  if (errors[0]) fail(errors[0].offset, explain(errors[0], text))
  if (!tree) return {}
  if (tree.type !== 'object') fail(tree.offset, 'it must be an object such as {"mcpServers": {…}}')
  const repeated = repeatedKey(tree)
  if (repeated) fail(repeated.offset, `the key "${repeated.value}" appears twice`)
  return parse(text, [], LENIENT)
}

function explain({ error, offset }: ParseError, text: string): string {
  const code = printParseErrorCode(error)
  if (code === 'InvalidEscapeCharacter') return 'a backslash in a string must be doubled'
  const found = text.charAt(offset)
  if (/['“”‘’]/.test(found)) return `JSON takes straight double quotes, not ${found}`
  const words = code.replace(/(?<=[a-z])[A-Z]/g, ' $&').toLowerCase()
  const odd = found > '~' ? ` U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}` : ''
  return `this is not valid JSON (${words}${odd})`
}

function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<unknown>()
  for (const child of children) {
    const key = type === 'object' ? child.children?.[0] : undefined
    if (key && seen.has(key.value)) return key
    seen.add(key?.value)
    const deeper = repeatedKey(child)
    if (deeper) return deeper
  }
  return undefined
}

/** The record at a path, or an empty one. */
export function recordAt(value: unknown, ...path: string[]): Document {
  const found = path.reduce(
    (inner, key) => (isRecord(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined),
    value,
  )
  return isRecord(found) ? found : {}
}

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
  const stray = Object.keys(document).find(
    name => !['$schema', 'inputs', 'projects', 'pluginMcpServers'].includes(name),
  )
  return stray ? fail(`"${stray}" is not a key that holds servers`) : ['mcpServers']
}

/** Sets one value, or with undefined removes it. Comments and the rest of the layout stay. */
export function edited(text: string, path: string[], value: unknown): string {
  const base = parseTree(text, [], LENIENT) ? text : `${text}${text.trim() ? '\n' : ''}{}\n`
  const indent = /^[ \t]+(?=")/m.exec(base)?.[0] ?? '  '
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
  // The library leaves a lone comma behind when it removes an only key that has a trailing one.
  const isLast = value === undefined && Object.keys(recordAt(parse(base), ...path.slice(0, -1))).join() === path.at(-1)
  const edits = isLast
    ? modify(base, path.slice(0, -1), {}, { formattingOptions })
    : modify(base, path, value, { formattingOptions })
  return applyEdits(base, edits)
}
