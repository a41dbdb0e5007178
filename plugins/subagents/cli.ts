import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'

const list = adminCommand({
  usage: 'list',
  describe: 'List the worktrees of every project, each with its session and folder',
  examples: ['dscode worktree list'],
  needs: [],
  run: async context => (await import('./admin.ts')).list(context),
})

const diff = adminCommand({
  usage: 'diff <id>',
  describe: "Show a worktree's changes",
  examples: ['dscode worktree diff 3f2a9c1e7b40-attempt-2'],
  needs: ['history', 'processes', 'secrets', 'transactions'],
  run: async context => (await import('./admin.ts')).diff(context),
})

const apply = adminCommand({
  usage: 'apply <id>',
  describe: "Merge all of a worktree's changes into its project, or none",
  examples: ['dscode worktree apply 3f2a9c1e7b40-attempt-2'],
  needs: ['history', 'processes', 'secrets', 'transactions'],
  run: async context => (await import('./admin.ts')).apply(context),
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
    describe: 'See, apply and discard the worktrees that sub-agents and attempts left',
    commands: [list, diff, apply, discard],
  }),
]
