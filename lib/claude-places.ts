import { dirname, join, resolve } from 'node:path'
import { below } from './paths.ts'
import { userHome } from './real-path.ts'
import { foldersFromTop, ownGitFoldersOf } from './repository.ts'

export interface SettingsPlace {
  file: string
  /** The folder that a leading `/` in its rules starts from. */
  root: string
  isProjects: boolean
}

const NAMES = ['settings.json', 'settings.local.json']

export function claudeHome(): string {
  return process.env.CLAUDE_CONFIG_DIR || below(userHome(), '.claude')
}

export function codexHome(): string {
  return resolve(process.env.CODEX_HOME || below(userHome(), '.codex'))
}

/** Where Claude Code's settings for a workspace may be: the user's, then the project's from the top down. */
export function settingsPlaces(workspace: string): SettingsPlace[] {
  const home = claudeHome()
  const folders = foldersFromTop(workspace).filter(folder => folder !== userHome())
  return [
    ...NAMES.map(name => ({ file: below(home, name), root: home, isProjects: false })),
    ...folders.slice(0, 1).flatMap(ofMainCheckout),
    ...folders.flatMap(root => NAMES.map(name => ({ file: below(root, `.claude/${name}`), root, isProjects: true }))),
  ]
}

/** git does not track the local file, so a linked worktree has no copy of its own. */
function ofMainCheckout(top: string): SettingsPlace[] {
  const { own, common } = ownGitFoldersOf(top) ?? {}
  if (!common || own === common) return []
  return [{ file: join(dirname(common), '.claude/settings.local.json'), root: top, isProjects: true }]
}
