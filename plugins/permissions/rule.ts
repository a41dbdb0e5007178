import { domainToASCII } from 'node:url'
import { usageError } from '../../lib/errors.ts'

/** `TOOL` or `TOOL(PATTERN)`. */
export interface Rule {
  text: string
  /** In lower case. It may hold `*`. */
  tool: string
  pattern?: string
  /** A plugin added it, and `text` says from where. */
  isAdded?: boolean
}

export const RULE = /^\s*([\w*-]+)\s*(?:\(\s*(\S.*)\))?\s*$/s
export const RULE_FORM = 'TOOL or TOOL(PATTERN), as in bash(git status*)'
export const HOST = /^\s*(\*|(\*\.)?[\p{L}\p{N}_.-]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)\s*$/iu
export const HOST_FORM = 'a host name with no scheme, port or path, as in example.com or *.example.com'
export const EXACT_HOST = /^(?!.*\*)(?!\s*(169\.254\.|\[?fe[89ab][\da-f]:))/i
export const EXACT_HOST_FORM = 'one exact host name, with no scheme, port, path or star, and no link-local address'
export const VARIABLE = /^[A-Za-z_]\w*$/
export const VARIABLE_FORM = 'the name of a variable, without its value'

/** Claude Code's names that differ from dscode's by more than their case. */
const OTHER_NAMES = new Map([
  ['Agent', 'spawn_agent'],
  ['Task', 'spawn_agent'],
  ['LS', 'glob'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['TodoWrite', 'update_plan'],
  ['WebFetch', 'web_fetch'],
  ['WebSearch', 'web_search'],
])

export function parseRule(text: string): Rule {
  const [, tool, pattern] = RULE.exec(text) ?? []
  if (!tool) throw usageError(`"${text}" is not a rule.`, `Write ${RULE_FORM}.`)
  return { text, tool: (OTHER_NAMES.get(tool) ?? tool).toLowerCase(), pattern: pattern?.trimEnd() }
}

/** A pattern for one of these speaks of the path, whichever tool touches it. */
export const FAMILIES = { read: ['read', 'grep', 'glob'], write: ['write', 'edit', 'apply_patch'] }

/** The patterns of those rules that are about reading, or about writing, a path. */
export function pathPatterns(use: 'read' | 'write', rules: string[]): string[] {
  return rules.map(parseRule).flatMap(({ tool, pattern }) => (pattern && FAMILIES[use].includes(tool) ? pattern : []))
}

/** Whether the rule is about this tool. `mcp__SERVER` stands for all of a server's tools. */
export function namesTool({ tool }: Rule, name: string): boolean {
  const lowered = name.toLowerCase()
  return wildcard(tool, lowered) || (tool.startsWith('mcp__') && wildcard(`${tool}__*`, lowered))
}

/** Makes text stand for itself in a pattern for `wildcard`. */
export function literal(text: string): string {
  return text.replace(/[\\*]/g, '\\$&')
}

/** The text between a pattern's stars. */
export function piecesOf(pattern: string): string[] {
  const pieces = ['']
  for (const [token] of pattern.matchAll(/\\[\\*]|./gs)) {
    if (token === '*') pieces.push('')
    else pieces[pieces.length - 1] += token.slice(-1)
  }
  return pieces
}

/** `*` stands for any text. A regular expression would take too long over a long command and several stars. */
export function wildcard(pattern: string, text: string): boolean {
  const [first = '', ...rest] = piecesOf(pattern)
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let position = first.length
  for (const piece of rest) {
    const found = text.indexOf(piece, position)
    if (found === -1) return false
    position = found + piece.length
  }
  return text.length - last.length >= position && text.endsWith(last)
}

export function plainHost(host: string): string {
  const bare = host.trim().replace(/^\[|\]$|\.$/g, '')
  return domainToASCII(bare) || bare.toLowerCase()
}
