import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { type PromptFiles, problemOf, projectPath } from '../../lib/prompt-file.ts'
import { isInside, realPath } from '../../lib/real-path.ts'
import type { SkillInfo } from './api.ts'
import type { Skill, View } from './skill.ts'
import { nameOfFolder, readSkill, skillFileIn } from './skill-file.ts'
import { OWN_ROOT, type Source } from './sources.ts'

type Reading = View & { disk: PromptFiles }

/** A skill that cannot be read is among them, as broken. */
export async function loadAll(sources: Source[], view: Reading): Promise<Skill[]> {
  const skills: Skill[] = []
  for (const source of sources) {
    const skill = await load(source, view).catch(error => broken(source, problemOf(error, view.workspace)))
    if (skill) skills.push(skill)
  }
  return skills
}

/** Undefined for what is no skill at all, such as a README beside the skills. */
async function load(source: Source, view: Reading): Promise<Skill | undefined> {
  const { folder, scope, error } = source
  if (error) throw error
  const file = source.file ?? skillFileIn(folder, view.disk)
  if (!file && !existsSync(folder) && entryAt(folder)?.isSymbolicLink()) throw new Error(`${folder} is a broken link.`)
  if (!file) return undefined
  const realFolder = scope === 'project' ? await projectFolder({ folder, file }, view) : realPath(folder)
  if (scope === 'plugin' && !isInside(realFolder, realPath(file))) throw new Error(`${file} leads out of its folder.`)
  const skill = await readSkill({ file, folder }, view.disk)
  const pluginFiles = skill.body.includes('CLAUDE_PLUGIN_') ? source.pluginFiles : undefined
  return { ...skill, ...placeOf(source), realFolder, pluginFiles, state: 'enabled' }
}

/** The real path of a project's skill. Throws if the model may not have the folder or its file. */
async function projectFolder({ folder, file }: { folder: string; file: string }, view: Reading): Promise<string> {
  const isLinkFree = (await projectPath({ ...view, path: file })) === file
  return isLinkFree && !(await view.hides?.(folder)) ? folder : projectPath({ ...view, path: folder })
}

function broken(source: Source, problem: string): Skill {
  const nothing = { description: '', body: '', realFolder: '', warnings: [], forModel: false, forUser: false }
  return { name: nameOfFolder(source.folder), ...nothing, ...placeOf(source), state: 'broken', problem }
}

function placeOf({ folder, scope, plugin }: Source): Pick<SkillInfo, 'folder' | 'scope' | 'plugin' | 'removable'> {
  const isOwn = (scope === 'project' || scope === 'user') && dirname(folder).endsWith(OWN_ROOT)
  return { scope, plugin, folder, removable: isOwn }
}
