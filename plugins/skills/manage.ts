import { randomUUID } from 'node:crypto'
import { cpSync, existsSync, lstatSync, rmSync, unlinkSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { projectPath } from '../../lib/prompt-file.ts'
import { realPath, userHome } from '../../lib/real-path.ts'
import type { SkillInfo, SkillScope, Skills } from './api.ts'
import { copySkill } from './copy.ts'
import type { Dependencies } from './dependencies.ts'
import { discover, findSkill } from './discover.ts'
import type { Skill } from './skill.ts'
import { readSkill, skillFileIn } from './skill-file.ts'
import { OWN_ROOT } from './sources.ts'
import { EVERYWHERE } from './switches.ts'

export function createService(deps: Dependencies): Skills {
  const { host, switches } = deps
  const all = (workspace: string): Promise<Skill[]> => discover(deps, { workspace })

  return {
    list: async ({ workspace = host.workspace } = {}) => (await all(workspace)).map(infoOf),

    async get({ workspace = host.workspace, ...target }) {
      const skill = findSkill(await all(workspace), target)
      return { ...infoOf(skill), body: skill.body }
    },

    async import({ workspace = host.workspace, path, scope = 'project' }) {
      const { name, folder: source } = await skillAt(resolve(path))
      const folder = join(await ownRoot(workspace, scope), name)
      copySkill(source, folder)
      const skills = await all(workspace)
      return infoOf(skills.find(skill => skill.folder === folder) ?? findSkill(skills, { id: name }))
    },

    async setEnabled({ workspace = host.workspace, id, scope, enabled }) {
      const { name, scope: own } = findSkill(await all(workspace), { id })
      const isLocal = (scope ?? own) === 'project'
      if (!isLocal) switches.forget({ workspace, name })
      switches.set({ workspace: isLocal ? workspace : EVERYWHERE, name, enabled })
      return infoOf(findSkill(await all(workspace), { id }))
    },

    async remove({ workspace = host.workspace, ...target }) {
      const { name, folder, scope, removable } = findSkill(await all(workspace), target)
      if (!removable) {
        const message = `"${name}" lies in ${dirname(folder)}, which dscode only reads.`
        throw new DscodeError('SKILL_READ_ONLY', { message, hint: `Turn it off with "dscode skill disable ${name}".` })
      }
      if (scope === 'project') await ownRoot(workspace, scope)
      if (lstatSync(folder).isSymbolicLink()) {
        unlinkSync(folder)
        return { name, folder }
      }
      const keptAt = join(host.home, 'removed-skills', `${basename(folder)}-${randomUUID().slice(0, 8)}`)
      cpSync(folder, keptAt, { recursive: true, verbatimSymlinks: true })
      rmSync(folder, { recursive: true })
      return { name, folder, keptAt }
    },
  }
}

function infoOf(skill: Skill): SkillInfo {
  const { body: _body, realFolder: _real, takesArguments: _takes, pluginFiles: _files, ...info } = skill
  return info
}

/** A project must not steer a change elsewhere by making the folder a link. */
async function ownRoot(workspace: string, scope: SkillScope): Promise<string> {
  if (scope === 'user') return join(userHome(), OWN_ROOT)
  await projectPath({ path: join(workspace, OWN_ROOT), workspace })
  return join(workspace, OWN_ROOT)
}

async function skillAt(path: string): Promise<{ name: string; folder: string }> {
  const folder = realPath(/^skill\.md$/i.test(basename(path)) ? dirname(path) : path)
  const file = skillFileIn(folder)
  if (file) return { name: (await readSkill({ file, folder })).name, folder }
  const message = existsSync(path) ? `${path} holds no SKILL.md.` : `${path} does not exist.`
  throw new DscodeError('SKILL_MISSING', { message, hint: "Give the path of one skill's folder.", field: 'path' })
}
