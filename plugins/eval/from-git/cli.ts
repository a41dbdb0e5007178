import type { AdminContext, Flags } from '../../../kit/command-api.ts'
import { adminCommand } from '../../../kit/define-command.ts'
import { choiceFlag, numberFlag } from '../../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../../lib/time.ts'

const flags = {
  'test-cmd': { type: 'string', describe: "The command that runs the project's tests (required)" },
  'max-tasks': numberFlag('max-tasks', { describe: 'Stop at this many tasks (20 by default)', whole: true }),
  'max-commits': numberFlag('max-commits', {
    describe: 'Look at this many commits, newest first (200 by default)',
    whole: true,
    max: 100_000,
  }),
  timeout: numberFlag('timeout', {
    describe: 'Seconds for one run of the tests (600 by default)',
    max: MAX_TIMER_SECONDS,
  }),
  with: { type: 'string', array: true, describe: 'Another ignored file or folder that the tests need (repeatable)' },
  'allow-host': { type: 'string', array: true, describe: 'Let the tests reach a host (repeatable)' },
  sandbox: choiceFlag('sandbox', {
    describe: "What confines commands, dscode's own sandbox or a container around it",
    choices: ['auto', 'external'],
  }),
} as const satisfies Flags

export type FromGitContext = AdminContext<typeof flags, 'processes'>

export const fromGitCommand = adminCommand({
  usage: 'from-git <out>',
  describe: "Make tasks from this repository's commits, whose tests fail before and pass after",
  examples: [
    'dscode eval from-git --test-cmd "npm test" ../tasks',
    'dscode eval from-git --test-cmd pytest --max-tasks 50 --max-commits 1000 ../tasks',
  ],
  flags,
  needs: ['processes'],
  run: async context => (await import('./command.ts')).makeTasks(context),
})
