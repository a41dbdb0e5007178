import { join } from 'node:path'
import { userHome } from '../../lib/real-path.ts'

const ROOTS = ['.agents/presets', '.claude/agents']

/** The project's and the user's folders of presets, in order of precedence. */
export function presetFolders(dscodeHome: string, workspace: string): { folder: string; scope: 'project' | 'user' }[] {
  const home = userHome()
  const projects = workspace === home ? [] : ROOTS.map(root => join(workspace, root))
  const users = [join(dscodeHome, 'presets'), ...['.deepcode/agent-presets', ...ROOTS].map(root => join(home, root))]
  return [
    ...projects.map(folder => ({ folder, scope: 'project' as const })),
    ...users.map(folder => ({ folder, scope: 'user' as const })),
  ]
}
