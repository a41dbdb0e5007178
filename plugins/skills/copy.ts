import { randomUUID } from 'node:crypto'
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { isInside, realPath } from '../../lib/real-path.ts'

const MAX_FILES = 5000

const MAX_MEGABYTES = 100

const NOT_COPIED = ['.git', '.DS_Store']

/** Whole or not at all. */
export function copySkill(source: string, target: string): void {
  if (lstatSync(target, { throwIfNoEntry: false })) {
    const hint = `To replace it, first run "dscode skill remove ${basename(target)}".`
    throw new DscodeError('SKILL_EXISTS', { message: `${target} already exists.`, hint, field: 'path' })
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
