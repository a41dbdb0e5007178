import { dirname, join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { markdownUnder, ON_DISK, type PromptFiles, problemOf, projectPath } from '../../lib/prompt-file.ts'
import type { Contribution, Packages } from '../packages/api.ts'
import type { TextReview, Trust } from '../trust/api.ts'
import type { Unused } from '../unused/api.ts'
import type { PresetInfo } from './api.ts'
import { presetFolders } from './places.ts'
import { nameOfFile, readPreset } from './preset-file.ts'

export interface Dependencies {
  host: HostService
  trust: Trust
  textReview: TextReview | undefined
  packages: Packages | undefined
  unused: Unused | undefined
}

type Source = Pick<PresetInfo, 'file' | 'scope'>
type View = { workspace: string; disk: PromptFiles }

/** Every preset that a workspace could use, in order of precedence. */
export async function discover(deps: Dependencies, workspace: string): Promise<PresetInfo[]> {
  const { host, trust, textReview, packages } = deps
  const view = { workspace, disk: (await textReview?.acceptedFiles(workspace)) ?? ON_DISK }
  const found = await Promise.all([
    ...presetFolders(host.home, workspace).map(({ folder, scope }) => under(folder, scope, view)),
    ...((await packages?.contributions()) ?? []).map(contribution => broughtBy(contribution, view)),
    under(join(packageRoot, 'presets'), 'built-in', view),
  ])
  const presets = found.flat()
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

/** By folder, since the files of one mostly have the same fields. */
export function noteUnused({ unused }: Dependencies, presets: PresetInfo[]): void {
  const folders = new Map<string, Set<string>>()
  for (const { file, unused: fields = [] } of presets) {
    folders.set(dirname(file), new Set([...(folders.get(dirname(file)) ?? []), ...fields]))
  }
  for (const [file, parts] of folders) unused?.note({ file, parts: [...parts] })
}

async function broughtBy({ id, root, data, agents = [] }: Contribution, view: View): Promise<PresetInfo[]> {
  const fill = (text: string): string =>
    text.replace(/\$\{CLAUDE_PLUGIN_(ROOT|DATA)\}/g, (_, which) => (which === 'ROOT' ? root : data))
  const presets = await Promise.all(agents.map(file => load({ file, scope: 'user' }, view)))
  return presets.map(({ persona, ...preset }) => ({
    ...preset,
    name: `${id}:${preset.name}`,
    plugin: id,
    ...(persona && { persona: { ...persona, text: fill(persona.text), pluginRoot: root } }),
  }))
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
