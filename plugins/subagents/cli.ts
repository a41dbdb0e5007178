import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'

const list = adminCommand({
  usage: 'list',
  describe: 'List the worktrees of every project, each with its session and folder',
  examples: ['dscode worktree list'],
  needs: [],
  run: async context => (await import('./admin.ts')).list(context),
})

const discard = adminCommand({
  usage: 'discard <id>',
  describe: 'Delete a worktree and its changes for good',
  examples: ['dscode worktree discard 3f2a9c1e7b40-parser --yes'],
  flags: { yes: { type: 'boolean', alias: 'y', describe: 'Do not ask first' } },
  needs: ['history'],
  run: async context => (await import('./admin.ts')).remove(context, context.args),
})

export const subagentsCommands: Command[] = [
  commandGroup({
    usage: 'worktree',
    describe: 'See and discard the worktrees that sub-agents left',
    commands: [list, discard],
  }),
]
