import type { FrontEnd } from '../../kit/command-api.ts'
import { frontEnd } from '../../kit/define-command.ts'
import { usageError } from '../../lib/errors.ts'
import { numberFlag } from '../../lib/flags.ts'
import { execFlags, execRow } from './flags.ts'
import { MAX_ATTEMPTS } from './loop.ts'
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

function attemptsOf(args: Record<string, unknown>): Record<string, unknown> | undefined {
  const { attempts: count, first } = args
  if (count === undefined) {
    if (first) throw usageError('--first chooses among attempts.', 'Add --attempts N, or leave it out.')
    return undefined
  }
  if (!args['test-cmd'])
    throw usageError('--attempts needs a command to judge them by.', 'Add one, as in: --test-cmd "npm test"')
  const other = ['resume', 'continue', 'output-schema'].find(flag => args[flag] !== undefined && args[flag] !== false)
  if (other)
    throw usageError(`--attempts cannot go with --${other}.`, 'Each attempt is a new session. Leave one of them out.')
  return { count, first }
}

/** What `loop` has and `exec` lacks. */
export const goalFlags = {
  'test-cmd': { type: 'string', describe: 'A command that must pass before the goal counts as complete' },
  'max-turns': numberFlag('max-turns', { describe: 'Turns for the whole goal', whole: true }),
  attempts: numberFlag('attempts', {
    describe: `Try in this many copies at once (up to ${MAX_ATTEMPTS}), and apply the smallest diff that passes --test-cmd`,
    whole: true,
    min: 1,
    max: MAX_ATTEMPTS,
  }),
  first: { type: 'boolean', describe: 'With --attempts, apply the first that passes and stop the rest' },
} as const

export const loopCommand = frontEnd({
  usage: 'loop [options] [goal]',
  describe: 'Work turn after turn until a goal is met',
  examples: [
    'dscode loop --trust "make the tests pass" --test-cmd "npm test" --max-turns 20',
    'dscode loop --trust "fix the date parser" --test-cmd "npm test" --attempts 4 --max-cost 1',
    'dscode loop --resume 3f2a --token-budget 2000000',
  ],
  overlay: 'exec.yml',
  opensSession: true,
  reservesStdout: true,
  flags: {
    ...goalFlags,
    ...execFlags,
  },
  rows({ args, ...launch }) {
    if (launch.session.settings?.plan)
      throw usageError('A loop cannot plan.', 'Use exec --plan, and then loop --resume.')
    const goal = { testCommand: args['test-cmd'], maxTurns: args['max-turns'] }
    return { exec: { ...execRow({ args, ...launch }), goal, attempts: attemptsOf(args) } }
  },
  reportFailedStart,
})
