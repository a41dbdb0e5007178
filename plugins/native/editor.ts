import { namesFor } from '../../kit/synonyms.ts'
import type { Alias, CallResult } from '../tools/api.ts'

export const EDITOR = 'str_replace_editor'

type Args = Record<string, unknown>

/** For each command: the tool that does it, and that tool's name for each argument. One that ends in `?` is optional. */
const COMMANDS: Record<string, { tool: string; takes: Record<string, string>; defaults?: Args }> = {
  view: { tool: 'read', takes: { 'view_range?': 'view_range', 'column?': 'column' } },
  create: { tool: 'write', takes: { file_text: 'content' } },
  str_replace: {
    tool: 'edit',
    takes: { old_str: 'old_string', 'new_str?': 'new_string' },
    defaults: { new_string: '' },
  },
  insert: { tool: 'edit', takes: { insert_line: 'insert_line', new_str: 'new_string' }, defaults: { old_string: '' } },
}

/** The file tools' advice names tools and arguments that this model does not have. */
const ADVICE: [RegExp, string][] = [
  [/offset=(\d+) column=(\d+)/g, 'view_range=[$1, -1] column=$2'],
  [/offset=(\d+)/g, 'view_range=[$1, -1]'],
  [/a smaller offset/, 'a smaller view_range'],
  [/\b(old|new)_string\b/g, '$1_str'],
  [/, or give the exact text and set replace_all/, ''],
  [/\bor use edit\b/, 'or use str_replace'],
  [/\bor use write\b/, 'or use create'],
  [/\bwith glob\b/, 'with bash'],
]

const text = { type: 'string' }
const whole = { type: 'integer' }

export const editorAlias: Alias = {
  name: EDITOR,
  description: [
    'View, create and edit files.',
    'view: a file as numbered lines, or a folder. view_range is [first, last], where -1 is the end.',
    'create: write file_text to path.',
    'str_replace: replace old_str, which must match exactly once, with new_str.',
    'insert: add new_str after line insert_line, where 0 is the top.',
  ].join('\n'),
  parameters: {
    type: 'object',
    properties: {
      command: { ...text, enum: Object.keys(COMMANDS) },
      path: { ...text, description: 'An absolute path' },
      file_text: text,
      old_str: text,
      new_str: text,
      insert_line: whole,
      view_range: { type: 'array', items: whole },
      column: whole,
    },
    required: ['command', 'path'],
  },
  unlisted: ['column'],
  synonyms: {
    file_path: 'path',
    content: 'file_text',
    old_string: 'old_str',
    ...namesFor('new_str', 'new_string', 'insert_text'),
  },
  refusesUnknown: true,
  standsFor({ command, path, ...given }) {
    const { tool = '', takes = {}, defaults } = COMMANDS[String(command)] ?? {}
    const args: Args = { path, ...defaults }
    for (const [key, parameter] of Object.entries(takes)) {
      const name = key.replace('?', '')
      if (isGiven(given[name]) || given[name] === '' || given[name] === 0) args[parameter] = given[name]
      else if (name === key) throw new Error(`${command} needs ${name}, so nothing ran.`)
      delete given[name]
    }
    const stray = Object.keys(given).filter(name => isGiven(given[name]))
    if (stray.length > 0) throw new Error(`${command} does not take ${stray.join(' or ')}, so nothing ran.`)
    return { name: tool, arguments: args }
  },
}

/** Some models fill the arguments that a command does not take with empty values. */
function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value)
}

/** Only dscode's own words are changed: not a file's numbered lines, nor those that a refusal quotes. */
export function inEditorsWords(result: CallResult): CallResult {
  const [first, ...rest] = result.content
  if (first?.type !== 'text') return result
  const reword = (line: string): string => ADVICE.reduce((words, [from, to]) => words.replace(from, to), line)
  const lines = first.text.split('\n').map(line => (/^\d+\t/.test(line) ? line : reword(line)))
  return { ...result, content: [{ ...first, text: lines.join('\n') }, ...rest] }
}
