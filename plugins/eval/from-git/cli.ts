import { adminCommand } from '../../../kit/define-command.ts'
import { flags } from './flags.ts'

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
