import { existsSync } from 'node:fs'
import { below } from './paths.ts'
import { ON_DISK } from './prompt-file.ts'
import { userHome } from './real-path.ts'

/** A folder's first counts: the others are usually the same text for another agent. */
export const NAMES = ['AGENTS.override.md', 'AGENTS.md', 'DEEPCODE.md', 'CLAUDE.md']
const USER_FOLDERS = ['.agents', '.deepcode', '.codex', '.claude']

/** The user's own files, best first. */
export function userCandidates(dscodeHome: string): string[] {
  const home = userHome()
  const folders = [dscodeHome, ...USER_FOLDERS.map(name => below(home, name)), home].filter(existsSync)
  return folders.flatMap(folder => NAMES.map(name => below(folder, name))).filter(ON_DISK.isPresent)
}
