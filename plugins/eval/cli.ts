import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { fromGitCommand } from './from-git/cli.ts'
import { flags, needs } from './run/flags.ts'

export const evalCommands: Command[] = [
  commandGroup({
    usage: 'eval',
    describe: 'Measure how many tasks the agent solves, and compare set-ups',
    isFallback: true,
    commands: [
      adminCommand({
        usage: '$0 <dir>',
        describe: 'Run each task of a folder in a fresh copy, and judge it by hidden tests',
        examples: [
          'dscode eval tasks --jobs 4 --max-cost 5',
          'dscode eval tasks --patch none --patch my-plugin.yml --repeat 3 --html report.html',
          'dscode eval tasks --check',
        ],
        flags,
        needs,
        run: async context => (await import('./run/command.ts')).evaluate(context),
      }),
      fromGitCommand,
    ],
  }),
]
