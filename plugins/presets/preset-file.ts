import { basename } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { FrontMatter } from '../../lib/front-matter.ts'
import { ON_DISK, type PromptFiles } from '../../lib/prompt-file.ts'
import type { Persona, PresetInfo } from './api.ts'

const MAX_KILOBYTES = 64
/** apply_patch does the work of both, so it comes and goes with them. */
const PATCH_DOES = ['edit', 'write']
const EDITOR_DOES = ['read', ...PATCH_DOES]
const SUB_AGENTS = ['spawn_agent', 'agents']
/** With many MCP tools, these are the only way to any. They find and call only what the preset leaves. */
const MCP_GATEWAY = ['mcp_search', 'mcp_call']

const FIELDS = [
  'name',
  'description',
  'tools',
  'allowed-tools',
  'disallowed-tools',
  'allow-spawn',
  'prompt-mode',
  'lasting-shell',
]

/** Other agents' names for tools, and the tools that go with one. Any other name only changes its case. */
const TOOLS = new Map([
  ['bash', ['bash', 'job']],
  ['multi_edit', ['edit']],
  ['ls', ['glob']],
  ['todo_write', ['update_plan']],
  ['spawn_agent', SUB_AGENTS],
  ['task', SUB_AGENTS],
  ['agent', SUB_AGENTS],
])

type PresetFile = Pick<PresetInfo, 'name' | 'description' | 'warnings' | 'model' | 'unused'> & { persona: Persona }

export function nameOfFile(file: string): string {
  return basename(file).replace(/\.md$/i, '').normalize()
}

export async function readPreset(file: string, disk: PromptFiles = ON_DISK): Promise<PresetFile> {
  const invalid = (cause: string, hint: string): Error =>
    new DscodeError('PRESET_INVALID', { message: `${file}: ${cause}.`, hint })
  const saved = disk.read(file)
  // It would hide a later preset of its name, and lift that one's limits on tools.
  if (!saved.trim()) throw invalid('it is empty', 'Write a persona, or delete it.')
  const matter = await FrontMatter.read({ text: saved, file })
  const text = matter.body
  const promptMode = matter.text('prompt-mode').toLowerCase() || 'append'
  if (promptMode !== 'append' && promptMode !== 'replace') {
    throw invalid(`prompt-mode is "${promptMode}"`, 'Write append or replace.')
  }
  if (promptMode === 'replace' && !text) throw invalid('it replaces the prompt with nothing', 'Write a persona.')
  if (Buffer.byteLength(text) > MAX_KILOBYTES * 1024) throw invalid(`it is over ${MAX_KILOBYTES} KB`, 'Shorten it.')

  const allowed = matter.list('tools') ?? matter.list('allowed-tools')
  const denied = matter.list('disallowed-tools') ?? []
  const patterned = [...(allowed ?? []), ...denied].filter(entry => entry.includes('('))
  const tools = allowed && toolsAllowed(allowed)
  const deniedTools = toolsDenied(matter.flag('allow-spawn') === false ? [...denied, 'spawn_agent'] : denied)
  return {
    name: matter.text('name') || nameOfFile(file),
    description: matter.text('description'),
    model: matter.text('model') || undefined,
    unused: matter.keysBesides(matter.text('model') === 'inherit' ? [...FIELDS, 'model'] : FIELDS),
    warnings: patterned.map(
      entry => `${entry} counts as the whole tool. Rules with patterns go in --allow and --deny.`,
    ),
    persona: { text, promptMode, tools, deniedTools, ...(matter.flag('lasting-shell') && { hasLastingShell: true }) },
  }
}

function toolsAllowed(entries: string[]): string[] {
  const tools = entries.flatMap(ownNames)
  if (PATCH_DOES.every(name => tools.includes(name))) tools.push('apply_patch')
  return tools.some(name => name.startsWith('mcp__')) ? [...tools, ...MCP_GATEWAY] : tools
}

function toolsDenied(entries: string[]): string[] {
  const tools = entries.flatMap(ownNames)
  const goWith = (names: string[], tool: string): string[] => (names.some(name => tools.includes(name)) ? [tool] : [])
  return [...tools, ...goWith(PATCH_DOES, 'apply_patch'), ...goWith(EDITOR_DOES, 'str_replace_editor')]
}

function ownNames(entry: string): string[] {
  const name = entry.replace(/\(.*/s, '')
  if (name.startsWith('mcp__')) {
    const plain = name.replace(/[^\w*-]/g, '_')
    return name.split('__').length === 2 && !name.endsWith('*') ? [`${plain}__*`] : [plain]
  }
  const own = name.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase()
  // A plugin's tool may really have capitals in its name.
  return TOOLS.get(own) ?? (/^[a-z].*[A-Z]/.test(name) ? [own, name] : [own])
}
