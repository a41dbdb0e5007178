import type { Args, Command } from '../../kit/command-api.ts'
import { frontEnd } from '../../kit/define-command.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { EFFORTS, PROFILE_NAMES } from './profiles.ts'

const flags = {
  profile: choiceFlag('profile', { describe: 'The route, by default the first', choices: PROFILE_NAMES }),
  effort: choiceFlag('effort', { describe: 'How hard to think, by default high', choices: EFFORTS }),
  // --cd is another name for the common --cwd, so that --trust means this folder too. The help lists it there.
  cd: { type: 'string' },
  cwd: { type: 'string', alias: 'cd' },
  'task-id': { type: 'string', describe: 'Name the task, within its project' },
  resume: { type: 'boolean', describe: 'Continue the named task; takes no value' },
  status: { type: 'boolean', describe: "Report on the named task, or list the project's, and ask no model" },
  attach: { type: 'boolean', describe: "Open the monitor on the named task, or the project's latest" },
  'no-monitor': { type: 'boolean', describe: 'Print the route and the answer, and exit' },
  // yargs reads --no-monitor as the negation of this.
  monitor: { type: 'boolean', hidden: true },
  json: { type: 'boolean', describe: 'Print the task as JSON, with no monitor' },
  timeout: numberFlag('timeout', { describe: 'Seconds for each turn, 1800 by default', max: MAX_TIMER_SECONDS }),
  'pass-env': { type: 'string', array: true, describe: 'Pass a variable on to Codex (repeatable)' },
  configure: { type: 'boolean', describe: 'Write the model catalog and the profiles, and have Codex check them' },
  'install-skill': { type: 'boolean', describe: 'Install the skill that teaches another agent to delegate' },
  'skills-dir': { type: 'string', describe: 'Where to install it, if not $CODEX_HOME/skills or ~/.codex/skills' },
} as const

/** What the command line asks for. */
export type Order = Partial<Args<typeof flags>> & { words: string[] }

export const sidecarCommands: Command[] = [
  frontEnd({
    usage: 'sidecar [options] "TASK"',
    describe: 'Have DeepSeek do a bounded task in Codex CLI',
    examples: [
      'dscode sidecar --task-id flaky "Find out why test/queue.test.ts fails"',
      'dscode sidecar --task-id flaky --resume "Now fix it"',
      'dscode sidecar --cd ../api --profile ds-sidecar-flash - < task.md',
    ],
    flags,
    overlay: 'sidecar.yml',
    reservesStdout: true,
    alone: { rows: ['sidecar', 'bridge'] },
    rows({ args, words }) {
      const given = Object.entries(args).filter(([name]) => Object.hasOwn(flags, name))
      return { sidecar: { timeoutSeconds: args.timeout, order: { ...Object.fromEntries(given), words } } }
    },
  }),
]
