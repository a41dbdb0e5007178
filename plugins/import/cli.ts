import { adminCommand } from '../../kit/define-command.ts'
import { flags, needs } from './dependencies.ts'

export const importCommand = adminCommand({
  usage: 'import [agent] [items..]',
  describe: 'Copy your MCP servers, hooks, rules and connections from claude or codex',
  examples: ['dscode import claude', 'dscode import codex --dry-run', 'dscode import claude mcp:github allow --yes'],
  isFallback: true,
  flags,
  needs,
  run: async context => (await import('./run.ts')).runImport(context),
})
