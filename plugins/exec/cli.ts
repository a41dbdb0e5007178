import type { FrontEnd } from '../../kit/command-api.ts'
import { frontEnd } from '../../kit/define-command.ts'
import { usageError } from '../../lib/errors.ts'
import { numberFlag } from '../../lib/flags.ts'
import { execFlags, execRow } from './flags.ts'
import { emptyResult, jsonLine } from './outcome.ts'

const reportFailedStart: FrontEnd['reportFailedStart'] = ({ argv, exit, stdout }) => {
  // The raw arguments, since the failure may be that they could not be parsed.
  const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  if (flags.includes('--json') || flags.includes('--json=true')) stdout.write(jsonLine(emptyResult(exit)))
}

export const execCommand = frontEnd({
  usage: 'exec [options] [prompt]',
  describe: 'Do one task without questions, and print the answer',
  examples: ['dscode exec --trust "fix the failing test"', 'git diff | dscode exec "review this"'],
  overlay: 'exec.yml',
  opensSession: true,
  reservesStdout: true,
  flags: execFlags,
  rows: launch => ({ exec: execRow(launch) }),
  reportFailedStart,
})

export const loopCommand = frontEnd({
  usage: 'loop [options] [goal]',
  describe: 'Work turn after turn until a goal is met',
  examples: [
    'dscode loop --trust "make the tests pass" --test-cmd "npm test" --max-turns 20',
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
    if (launch.session.settings?.plan)
      throw usageError('A loop cannot plan.', 'Use exec --plan, and then loop --resume.')
    const goal = { testCommand: args['test-cmd'], maxTurns: args['max-turns'] }
    return { exec: { ...execRow({ args, ...launch }), goal } }
  },
  reportFailedStart,
})
