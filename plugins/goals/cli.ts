import type { Command } from '../../cli/api.ts'
import { frontEnd } from '../../lib/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'
import { reportFailedStart } from '../exec/cli.ts'
import { execFlags, execRow } from '../exec/flags.ts'

const loop = frontEnd({
  usage: 'loop [options] [goal]',
  describe: 'Work turn after turn until a goal is met',
  examples: [
    'dscode loop --trust --approve-all "make the tests pass" --test-cmd "npm test" --max-turns 20',
    'dscode loop --resume 3f2a --token-budget 2000000',
  ],
  overlay: 'exec.yml',
  opensSession: true,
  reservesStdout: true,
  flags: {
    'test-cmd': { type: 'string', describe: 'A command that must pass before the goal counts as complete' },
    'max-turns': numberFlag('max-turns', { describe: 'Turns for the whole goal', whole: true }),
    ...execFlags,
  },
  rows({ args, ...launch }) {
    const goal = { testCommand: args['test-cmd'], maxTurns: args['max-turns'] }
    return { exec: { ...execRow({ args, ...launch }), goal } }
  },
  reportFailedStart,
})

export const goalsCommands: Command[] = [loop]
