/** The files and folders, at any depth, that tell dscode, another agent or git what to do in later runs. */
export const AGENT_FILE_NAMES: readonly string[] = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'DEEPCODE.md',
  '.deepcode',
  '.codex',
  '.dscode',
  '.claude',
  '.agents',
  '.mcp.json',
  '.husky',
  '.githooks',
]

const LOWER_CASE = new Set(AGENT_FILE_NAMES.map(name => name.toLowerCase()))

/** Case is ignored, as it is by the file systems of macOS. */
export function isAgentFileName(name: string): boolean {
  return LOWER_CASE.has(name.toLowerCase())
}

/** The steps of a relative path, without those that lead into one of Claude Code's worktrees, which is a checkout. */
export function stepsInCheckout(path: string): string[] {
  return path.replace(/^(.*\/)?\.claude\/worktrees(\/[^/]+|$)/, '').split('/')
}
