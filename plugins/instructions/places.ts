import { existsSync, lstatSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { userHome } from '../../lib/prompt-file.ts'

/** A folder's first counts: the others are usually the same text for another agent. */
export const NAMES = ['AGENTS.override.md', 'AGENTS.md', 'DEEPCODE.md', 'CLAUDE.md']
const PERSONAL = 'CLAUDE.local.md'
const USER_FOLDERS = ['.agents', '.deepcode', '.codex', '.claude', '.']

/** The user's own files, best first. */
export function userCandidates(dscodeHome: string): string[] {
  const home = userHome()
  const folders = [dscodeHome, ...USER_FOLDERS.map(name => join(home, name))].filter(existsSync)
  return folders.flatMap(folder => NAMES.map(name => join(folder, name))).filter(isPresent)
}

/** Groups of a folder's files, each best first. One of each group is used. */
export function candidatesIn(folder: string): string[][] {
  const groups = [[...NAMES, '.claude/CLAUDE.md'], [PERSONAL]]
  return groups.map(names => names.map(name => join(folder, name)).filter(isPresent))
}

/** From the git root down to the working folder. Outside a repository, only the working folder. */
export function foldersDownTo(cwd: string): string[] {
  const folders = [cwd]
  for (let folder = cwd; !existsSync(join(folder, '.git')); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [cwd]
    folders.unshift(dirname(folder))
  }
  return folders
}

/** A broken link is present, so that the user hears of it. */
function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch {
    // Behind a file, or in a folder that the user may not enter.
    return false
  }
}
