import { join } from 'node:path'
import { type HashedFile, HashedFiles } from '../../lib/hashed-files.ts'
import { realOrGiven } from '../../lib/real-path.ts'

export const OVERLAY = '.dscode/config.yml'

/** The hook and MCP config that a project may hold, each with the folder in which its scripts usually lie. */
export const CONFIG_FILES = new Map<string, string | undefined>([
  ['.mcp.json', undefined],
  ['.dscode/mcp.json', undefined],
  ['.dscode/hooks.json', '.dscode/hooks'],
  ['.claude/settings.json', '.claude/hooks'],
  ['.claude/settings.local.json', '.claude/hooks'],
  ['.codex/hooks.json', '.codex/hooks'],
  ['.deepcode/hooks.json', '.deepcode/hooks'],
])

/** Gathers the files that a project supplies. */
export class SuppliedFiles extends HashedFiles {
  constructor(workspace: string) {
    super({ root: workspace, subject: "the project's plugins and hooks", wayOut: 'pass --no-project-code' })
  }

  addConfig(path: string): HashedFile | undefined {
    const file = this.addFile(path)
    if (file) this.addScriptsOf(file.path)
    return file
  }

  addScriptsOf(config: string): void {
    const scripts = CONFIG_FILES.get(config)
    if (scripts) this.addFolder(scripts)
  }
}

/** In the user's home folder, what lies in .dscode is their own config and no project's. */
export function isUsersOwn(path: string, { workspace, home }: { workspace: string; home: string }): boolean {
  return path.startsWith('.dscode/') && join(workspace, '.dscode') === realOrGiven(home)
}
