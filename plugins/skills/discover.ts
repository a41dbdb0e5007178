import { DscodeError } from '../../lib/errors.ts'
import { ON_DISK } from '../../lib/prompt-file.ts'
import type { SkillInfo, SkillScope } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { shippedSkills } from './shipped.ts'
import type { Skill, View } from './skill.ts'
import { sources } from './sources.ts'

/** Every skill that a workspace could use, in order of precedence. */
export async function discover(deps: Dependencies, view: View): Promise<Skill[]> {
  const disk = (await deps.textReview?.acceptedFiles(view.workspace)) ?? ON_DISK
  const found = await sources(deps, { workspace: view.workspace, disk })
  const loaded = found.length > 0 ? await (await import('./load.ts')).loadAll(found, { ...view, disk }) : []
  const isUntrusted = loaded.length > 0 && !deps.trust.isTrusted(view.workspace)
  const switches = deps.switches.in(view.workspace)
  const winners = new Map<string, Skill>()
  const skills: Skill[] = []
  for (const skill of [...loaded, ...shippedSkills()]) {
    const winner = winners.get(skill.name)
    // One folder is often linked into the places of several agents.
    if (winner?.realFolder === skill.realFolder) continue
    skills.push(skill)
    if (skill.scope === 'project' && isUntrusted) skill.state = 'untrusted'
    if (skill.state !== 'enabled') continue
    if (!winner) winners.set(skill.name, skill)
    if (winner) skill.state = 'shadowed'
    else if (switches.get(skill.name) === false) skill.state = 'disabled'
  }
  return skills
}

/** The skill that a name stands for: the one in force, or else the first. */
export function findSkill(skills: Skill[], target: { id: string; scope?: SkillScope; folder?: string }): Skill {
  const { id, scope, folder } = target
  const wanted = id.replace(/^\$/, '').normalize().toLowerCase()
  const candidates = skills.filter(skill => (!scope || skill.scope === scope) && (!folder || skill.folder === folder))
  const named = candidates.filter(skill => namesOf(skill).some(name => name.toLowerCase() === wanted))
  const found = named.find(({ state }) => state === 'enabled' || state === 'disabled') ?? named[0]
  if (found) return found
  const message = `There is no ${scope ? `${scope} ` : ''}skill named "${id}".`
  throw new DscodeError('SKILL_UNKNOWN', { message, hint: 'Run "dscode skill list" to see them all.' })
}

export function namesOf({ name, plugin }: SkillInfo): string[] {
  return plugin ? [name, `${plugin}:${name}`] : [name]
}
