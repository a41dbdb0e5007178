import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { below } from '../../lib/paths.ts'
import { markdownUnder, ON_DISK, type PromptFiles } from '../../lib/prompt-file.ts'
import { NAMES } from '../../lib/user-instructions.ts'

const PERSONAL = 'CLAUDE.local.md'
const UNREAD = ['.cursorrules', '.cursor/rules']

/** Groups of a folder's files, each best first. One of each group is used. */
export function candidatesIn(folder: string, disk: PromptFiles): string[][] {
  const groups = [[...NAMES, '.claude/CLAUDE.md'], [PERSONAL]]
  const [shared = [], personal = []] = groups.map(names =>
    names.map(name => below(folder, name)).filter(disk.isPresent),
  )
  return [shared, ...rulesIn(folder, disk).map(file => [file]), personal]
}

function rulesIn(folder: string, disk: PromptFiles): string[] {
  try {
    return markdownUnder(below(folder, '.claude/rules'), disk)
  } catch {
    // Reading the folder itself then fails, and names it.
    return [below(folder, '.claude/rules')]
  }
}

/** For a project that has instructions only in a form that is not read. */
export function unreadNotices(cwd: string): string[] {
  return UNREAD.filter(name => ON_DISK.isPresent(below(cwd, name))).map(
    name => `${name} is not read. Write an AGENTS.md, which can import a file with @PATH.`,
  )
}

/** From the git root down to the working folder. Outside a repository, only the working folder. */
export function foldersDownTo(cwd: string): string[] {
  const folders = [cwd]
  for (let folder = cwd; !existsSync(below(folder, '.git')); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [cwd]
    folders.unshift(dirname(folder))
  }
  return folders
}
