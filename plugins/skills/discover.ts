import { existsSync, lstatSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { entriesOf, type Hides, problemOf, projectPath } from '../../lib/prompt-file.ts'
import { isInside, realPath, userHome } from '../../lib/real-path.ts'
import type { Contribution } from '../packages/api.ts'
import type { SkillInfo, SkillScope } from './api.ts'
import type { Parts } from './parts.ts'
import { nameOfFolder, readSkill, type SkillFile, skillFileIn } from './skill-file.ts'

const GROUP_DEPTH = 2
export const OWN_ROOT = '.agents/skills'
const ROOTS = [OWN_ROOT, '.dscode/skills', '.deepcode/skills', '.claude/skills']

export interface Skill extends SkillInfo, SkillFile {
  realFolder: string
  /** Of a plugin's skill that uses files elsewhere in its plugin. */
  pluginFiles?: Pick<Contribution, 'root' | 'data'>
}

type Source = Pick<SkillInfo, 'folder' | 'scope' | 'plugin'> & Pick<Skill, 'pluginFiles'> & { error?: unknown }

interface View {
  workspace: string
  hides?: Hides
}

/** Every skill that a workspace could use, in order of precedence. */
export async function discover(parts: Parts, view: View): Promise<Skill[]> {
  const isTrusted = parts.trust.isTrusted(view.workspace)
  const switches = parts.switches.in(view.workspace)
  const winners = new Map<string, Skill>()
  const skills: Skill[] = []
  for (const source of await sources(parts, view.workspace)) {
    const skill = await load(source, view).catch(error => broken(source, problemOf(error, view.workspace)))
    if (!skill) continue
    const winner = winners.get(skill.name)
    // One folder is often linked into the places of several agents.
    if (winner?.realFolder === skill.realFolder) continue
    skills.push(skill)
    if (skill.scope === 'project' && !isTrusted) skill.state = 'untrusted'
    if (skill.state !== 'enabled') continue
    if (!winner) winners.set(skill.name, skill)
    if (winner) skill.state = 'shadowed'
    else if (switches.get(skill.name) === false) skill.state = 'disabled'
  }
  return skills
}

/** The skill that a name stands for: the one in force, or else the first. */
export function findSkill(skills: Skill[], { id, scope }: { id: string; scope?: SkillScope }): Skill {
  const wanted = id.replace(/^\$/, '').normalize().toLowerCase()
  const candidates = skills.filter(skill => !scope || skill.scope === scope)
  const named = candidates.filter(skill => namesOf(skill).some(name => name.toLowerCase() === wanted))
  const found = named.find(({ state }) => state === 'enabled' || state === 'disabled') ?? named[0]
  if (found) return found
  const message = `There is no ${scope ? `${scope} ` : ''}skill named "${id}".`
  throw new DscodeError('SKILL_UNKNOWN', { message, hint: 'Run "dscode skill list" to see them all.' })
}

export function namesOf({ name, plugin }: SkillInfo): string[] {
  return plugin ? [name, `${plugin}:${name}`] : [name]
}

async function sources({ host, packages }: Parts, workspace: string): Promise<Source[]> {
  const home = userHome()
  const users = new Set([join(home, OWN_ROOT), join(host.home, 'skills'), ...ROOTS.map(root => join(home, root))])
  const projects = workspace === home ? [] : ROOTS.map(root => join(workspace, root))
  const contributions = (await packages?.contributions()) ?? []
  return [
    ...projects.flatMap(root => under(root, 'project')),
    ...[...users].flatMap(root => under(root, 'user')),
    ...contributions.flatMap(({ id, root, data, skillFolders }) =>
      skillFolders.map((folder): Source => ({ folder, scope: 'plugin', plugin: id, pluginFiles: { root, data } })),
    ),
    ...under(join(packageRoot, 'skills'), 'built-in'),
  ]
}

/** A folder that is no skill may hold a group of them. */
function under(root: string, scope: Source['scope'], depth = GROUP_DEPTH): Source[] {
  try {
    return entriesOf(root).flatMap(name => {
      const folder = join(root, name)
      const isGroup = depth > 0 && name !== 'node_modules' && !existsSync(join(folder, 'SKILL.md'))
      return [{ folder, scope }, ...(isGroup ? under(folder, scope, depth - 1) : [])]
    })
  } catch (error) {
    return [{ folder: root, scope, error }]
  }
}

/** Undefined for what is no skill at all, such as a README beside the skills. */
async function load(source: Source, view: View): Promise<Skill | undefined> {
  const { folder, scope, error } = source
  if (error) throw error
  const file = skillFileIn(folder)
  if (!file && !existsSync(folder) && lstatSync(folder).isSymbolicLink()) throw new Error(`${folder} is a broken link.`)
  if (!file) return undefined
  const realFolder = scope === 'project' ? await projectPath({ ...view, path: folder }) : realPath(folder)
  if (scope === 'project') await projectPath({ ...view, path: file })
  if (scope === 'plugin' && !isInside(realFolder, realPath(file))) throw new Error(`${file} leads out of its folder.`)
  const skill = await readSkill({ file, folder })
  const pluginFiles = skill.body.includes('CLAUDE_PLUGIN_') ? source.pluginFiles : undefined
  return { ...skill, ...placeOf(source), realFolder, pluginFiles, state: 'enabled' }
}

function broken(source: Source, problem: string): Skill {
  const nothing = { description: '', body: '', realFolder: '', warnings: [], forModel: false, forUser: false }
  return { name: nameOfFolder(source.folder), ...nothing, ...placeOf(source), state: 'broken', problem }
}

function placeOf({ folder, scope, plugin }: Source): Pick<SkillInfo, 'folder' | 'scope' | 'plugin' | 'removable'> {
  const isOwn = (scope === 'project' || scope === 'user') && dirname(folder).endsWith(OWN_ROOT)
  return { scope, plugin, folder, removable: isOwn }
}
