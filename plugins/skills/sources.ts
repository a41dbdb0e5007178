import { join } from 'node:path'
import { below } from '../../lib/paths.ts'
import type { PromptFiles } from '../../lib/prompt-file.ts'
import { userHome } from '../../lib/real-path.ts'
import type { SkillInfo } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import type { Skill } from './skill.ts'

const GROUP_DEPTH = 2
export const OWN_ROOT = '.agents/skills'
const ROOTS = [OWN_ROOT, '.dscode/skills', '.deepcode/skills', '.claude/skills']

/** A folder that may hold a skill. */
export interface Source extends Pick<SkillInfo, 'folder' | 'scope' | 'plugin'>, Pick<Skill, 'pluginFiles'> {
  /** Its SKILL.md, if that has been seen already. */
  file?: string
  error?: unknown
}

/** In order of precedence. The shipped skills follow them all. */
export async function sources(
  { host, packages }: Dependencies,
  { workspace, disk }: { workspace: string; disk: PromptFiles },
): Promise<Source[]> {
  const home = userHome()
  const users = new Set([below(home, OWN_ROOT), below(host.home, 'skills'), ...ROOTS.map(root => below(home, root))])
  // A plugin may ask about a workspace whose path is not normal.
  const projects = workspace === home ? [] : ROOTS.map(root => join(workspace, root))
  const contributions = (await packages?.contributions()) ?? []
  return [
    ...projects.flatMap(root => under(root, 'project', disk)),
    ...[...users].flatMap(root => under(root, 'user', disk)),
    ...contributions.flatMap(({ id, root, data, skillFolders }) =>
      skillFolders.map((folder): Source => ({ folder, scope: 'plugin', plugin: id, pluginFiles: { root, data } })),
    ),
  ]
}

/** A folder that is no skill may hold a group of them. */
function under(root: string, scope: Source['scope'], disk: PromptFiles, depth = GROUP_DEPTH): Source[] {
  try {
    return disk.entriesOf(root).flatMap((name): Source[] => {
      const folder = below(root, name)
      const file = below(folder, 'SKILL.md')
      if (disk.isPresent(file)) return [{ folder, scope, file }]
      const isGroup = depth > 0 && name !== 'node_modules'
      return [{ folder, scope }, ...(isGroup ? under(folder, scope, disk, depth - 1) : [])]
    })
  } catch (error) {
    return [{ folder: root, scope, error }]
  }
}
