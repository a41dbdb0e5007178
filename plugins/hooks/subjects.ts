import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../../lib/records.ts'
import type { Call } from '../tools/api.ts'

/** What Claude Code calls our tools. */
const NAMES = new Map([
  ['bash', ['Bash']],
  ['read', ['Read']],
  ['write', ['Write']],
  ['edit', ['Edit', 'MultiEdit']],
  ['grep', ['Grep']],
  ['glob', ['Glob']],
  ['web_fetch', ['WebFetch']],
  ['web_search', ['WebSearch']],
  ['skill', ['Skill']],
  ['spawn_agent', ['Agent', 'Task']],
])

/** Our names for the fields that a hook may change. */
const OUR_FIELDS: Record<string, Record<string, string>> = {
  read: { file_path: 'path' },
  write: { file_path: 'path' },
  edit: { file_path: 'path' },
  apply_patch: { command: 'input' },
  bash: { run_in_background: 'background', description: 'reason' },
  skill: { skill: 'name' },
  spawn_agent: { prompt: 'task', subagent_type: 'preset' },
}

const MAX_BASH_SECONDS = 1800

type Fields = Record<string, unknown>
export type HookedCall = Pick<Call, 'name' | 'calledAs' | 'arguments' | 'action' | 'session'>

/** A call as a hook sees it. */
export interface Subject {
  names: string[]
  aliases: string[]
  input: Fields
}

export function theirName(name: string): string {
  return NAMES.get(name)?.[0] ?? name
}

export function subjectsOf(call: HookedCall): Subject[] {
  const { name, calledAs, action } = call
  const args = isRecord(call.arguments) ? call.arguments : {}
  if (name === 'apply_patch' && action.writes?.length) return action.writes.map(path => patchSubject(path, args))
  // Keys that are judged as a command are one to a hook too.
  if (action.keys !== undefined && action.command !== undefined) {
    return [{ names: [name, 'Bash'], aliases: ['bash'], input: { ...args, command: action.command } }]
  }
  const aliases = calledAs ? [name, calledAs] : [name]
  return [{ names: NAMES.get(name) ?? [name], aliases, input: { ...args, ...theirFields(call, args) } }]
}

function theirFields({ name, action, session }: HookedCall, args: Fields): Fields {
  switch (name) {
    case 'read':
    case 'write':
    case 'edit':
      return { file_path: action.writes?.[0] ?? action.reads?.[0] ?? resolve(session.cwd, String(args.path)) }
    case 'bash': {
      const timeout = typeof args.timeout === 'number' ? args.timeout * 1000 : undefined
      return { timeout, run_in_background: args.background, description: args.reason }
    }
    case 'skill':
      return { skill: args.name }
    case 'spawn_agent':
      return { prompt: args.task, description: args.name, subagent_type: args.preset ?? 'general-purpose' }
    default:
      return {}
  }
}

/** Hooks that guard or format files expect one file a call, so a patch counts as a change to each of its files. */
function patchSubject(path: string, { input }: Fields): Subject {
  const lines = String(input).split(/\r?\n/)
  const marked = (sign: string): string => lines.flatMap(line => (line[0] === sign ? line.slice(1) : [])).join('\n')
  const added = marked('+')
  return {
    names: [...(existsSync(path) ? ['Edit', 'Write'] : ['Write', 'Edit']), 'MultiEdit', 'apply_patch'],
    aliases: [],
    input: { input, command: input, file_path: path, old_string: marked('-'), new_string: added, content: added },
  }
}

/** The fields that a hook's `updatedInput` changes, under the names that the model uses. */
export function changedArguments(call: HookedCall, seen: Fields, updated: Fields): Fields {
  const changed = Object.entries(updated).filter(([key, value]) => !isDeepStrictEqual(seen[key], value))
  return Object.fromEntries(changed.map(([key, value]) => ourField(call.name, key, value)))
}

function ourField(tool: string, key: string, value: unknown): [string, unknown] {
  if (tool === 'bash' && key === 'timeout' && typeof value === 'number') {
    // Past its limit, `bash` could take the seconds for milliseconds once more.
    return [key, Math.min(value / 1000, MAX_BASH_SECONDS)]
  }
  return [OUR_FIELDS[tool]?.[key] ?? key, value]
}
