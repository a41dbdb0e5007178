import { packageRoot } from '../../lib/package-root.ts'
import { below } from '../../lib/paths.ts'
import { realPath } from '../../lib/real-path.ts'
import { readText } from '../../lib/text-file.ts'
import type { Skill } from './skill.ts'
import type { SkillFile } from './skill-file.ts'

/** Each shipped skill as the build read it, by its folder's name. Otherwise every start would parse them. */
export type ParsedSkills = Record<string, SkillFile>

export const SHIPPED_SKILLS = below(packageRoot, 'skills')
export const PARSED_SKILLS = below(packageRoot, 'dist/skills.json')

let shipped: Skill[] | undefined

/** Copies, since each workspace gives them a state of its own. */
export function shippedSkills(): Skill[] {
  shipped ??= Object.entries(JSON.parse(readText(PARSED_SKILLS)) as ParsedSkills).map(([name, file]) => {
    const folder = below(SHIPPED_SKILLS, name)
    return { ...file, scope: 'built-in', folder, removable: false, realFolder: realPath(folder), state: 'enabled' }
  })
  return shipped.map(skill => ({ ...skill }))
}
