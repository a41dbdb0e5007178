import { join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { markdownUnder, ON_DISK, type PromptFiles, problemOf, projectPath } from '../../lib/prompt-file.ts'
import { userHome } from '../../lib/real-path.ts'
import type { TextReview, Trust } from '../trust/api.ts'
import type { PresetInfo } from './api.ts'
import { nameOfFile, readPreset } from './preset-file.ts'

const ROOTS = ['.agents/presets', '.claude/agents']

export interface Dependencies {
  host: HostService
  trust: Trust
  textReview: TextReview | undefined
}

type Source = Pick<PresetInfo, 'file' | 'scope'>
type View = { workspace: string; disk: PromptFiles }

/** Every preset that a workspace could use, in order of precedence. */
export async function discover({ host, trust, textReview }: Dependencies, workspace: string): Promise<PresetInfo[]> {
  const home = userHome()
  const roots: (readonly [string, Source['scope']])[] = [
    ...(workspace === home ? [] : ROOTS.map(root => [join(workspace, root), 'project'] as const)),
    [join(host.home, 'presets'), 'user'],
    ...['.deepcode/agent-presets', ...ROOTS].map(root => [join(home, root), 'user'] as const),
    [join(packageRoot, 'presets'), 'built-in'],
  ]
  const view = { workspace, disk: (await textReview?.acceptedFiles(workspace)) ?? ON_DISK }
  const presets = (await Promise.all(roots.map(([root, scope]) => under(root, scope, view)))).flat()
  const isTrusted = trust.isTrusted(workspace)
  const taken = new Set<string>()
  for (const preset of presets) {
    if (preset.scope === 'project' && !isTrusted) preset.state = 'untrusted'
    if (preset.state !== 'enabled') continue
    if (taken.has(preset.name.toLowerCase())) preset.state = 'shadowed'
    taken.add(preset.name.toLowerCase())
  }
  return presets
}

async function under(root: string, scope: Source['scope'], view: View): Promise<PresetInfo[]> {
  try {
    return await Promise.all(markdownUnder(root, view.disk).map(file => load({ file, scope }, view)))
  } catch (error) {
    return [broken({ file: root, scope }, problemOf(error, view.workspace))]
  }
}

async function load(source: Source, { workspace, disk }: View): Promise<PresetInfo> {
  try {
    const projectFile =
      source.scope === 'project' ? await projectPath({ workspace, disk, path: source.file }) : undefined
    const { persona, ...about } = await readPreset(source.file, disk)
    return { ...about, ...source, state: 'enabled', persona: { ...persona, projectFile } }
  } catch (error) {
    return broken(source, problemOf(error, workspace))
  }
}

function broken(source: Source, problem: string): PresetInfo {
  return { name: nameOfFile(source.file), description: '', warnings: [], ...source, state: 'broken', problem }
}
