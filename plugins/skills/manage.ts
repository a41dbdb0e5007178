import { randomUUID } from 'node:crypto'
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
} from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { projectPath } from '../../lib/prompt-file.ts'
import { isInside, realPath, userHome } from '../../lib/real-path.ts'
import type { SkillInfo, SkillScope, Skills } from './api.ts'
import { discover, findSkill, OWN_ROOT, type Skill } from './discover.ts'
import type { Parts } from './parts.ts'
import { readSkill, skillFileIn } from './skill-file.ts'
import { EVERYWHERE } from './switches.ts'

const MAX_FILES = 5000
const MAX_MEGABYTES = 100
const NOT_COPIED = ['.git', '.DS_Store']

export function createService(parts: Parts): Skills {
  const { host, switches } = parts
  const all = (workspace: string): Promise<Skill[]> => discover(parts, { workspace })

  return {
    list: async ({ workspace = host.workspace } = {}) => (await all(workspace)).map(infoOf),

    async get({ workspace = host.workspace, ...target }) {
      const skill = findSkill(await all(workspace), target)
      return { ...infoOf(skill), body: skill.body }
    },

    async import({ workspace = host.workspace, path, scope = 'project' }) {
      const { name, folder: source } = skillAt(resolve(path))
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

function skillAt(path: string): { name: string; folder: string } {
  const folder = realPath(/^skill\.md$/i.test(basename(path)) ? dirname(path) : path)
  const file = skillFileIn(folder)
  if (file) return { name: readSkill({ file, folder }).name, folder }
  const message = existsSync(path) ? `${path} holds no SKILL.md.` : `${path} does not exist.`
  throw new DscodeError('SKILL_MISSING', { message, hint: "Give the path of one skill's folder." })
}

/** Whole or not at all. */
function copySkill(source: string, target: string): void {
  if (lstatSync(target, { throwIfNoEntry: false })) {
    const hint = `To replace it, first run "dscode skill remove ${basename(target)}".`
    throw new DscodeError('SKILL_EXISTS', { message: `${target} already exists.`, hint })
  }
  const { files, folders } = contentsOf(source)
  const draft = join(dirname(target), `.import-${randomUUID().slice(0, 8)}`)
  try {
    for (const folder of folders) mkdirSync(join(draft, folder), { recursive: true })
    for (const file of files) cpSync(realPath(join(source, file)), join(draft, file))
    renameSync(draft, target)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

/** Relative paths, with links followed. One that leaves the folder would copy a file that the user never saw in it. */
function contentsOf(source: string): { files: string[]; folders: string[] } {
  const refusal = (message: string, hint: string): Error => new DscodeError('SKILL_REFUSED', { message, hint })
  const files: string[] = []
  const folders = ['']
  let size = 0
  for (const folder of folders) {
    for (const name of readdirSync(join(source, folder)).filter(name => !NOT_COPIED.includes(name))) {
      const path = join(folder, name)
      const real = realPath(join(source, path))
      if (!isInside(source, real) || !existsSync(real) || isInside(real, realPath(join(source, folder)))) {
        throw refusal(`${path} is a link to nothing within the skill.`, 'Replace it with a copy, or delete it.')
      }
      const stats = statSync(real)
      if (stats.isDirectory()) folders.push(path)
      else if (stats.isFile()) files.push(path)
      size += stats.size
      if (files.length + folders.length > MAX_FILES || size > MAX_MEGABYTES * 2 ** 20) {
        throw refusal(`${source} is over ${MAX_FILES} files or ${MAX_MEGABYTES} MB.`, 'Keep only what the skill needs.')
      }
    }
  }
  return { files, folders }
}
