import type { AdminContext, Flags } from '../../../kit/command-api.ts'
import { choiceFlag, numberFlag } from '../../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../../lib/time.ts'

const list = (describe: string) => ({ type: 'string', array: true, describe: `${describe} (repeatable)` }) as const

export const flags = {
  model: list('Compare a model, as ID or CONNECTION/ID, or "default"'),
  agent: list('Compare an agent preset, or "default"'),
  patch: list('Compare an overlay file, or "none"'),
  attempts: list('Compare "loop --attempts N", or "none"'),
  'test-cmd': { type: 'string', describe: "The tests that attempts may see and run, in place of each task's own" },
  task: list('Only the tasks whose id matches this glob'),
  repeat: numberFlag('repeat', { describe: 'Trials of each set-up on each task', whole: true, max: 1000 }),
  jobs: numberFlag('jobs', { describe: 'Trials at a time (1 by default)', whole: true, max: 256 }),
  timeout: numberFlag('timeout', { describe: 'Seconds for a trial (1800 by default)', max: MAX_TIMER_SECONDS }),
  'max-steps': numberFlag('max-steps', { describe: 'Model replies in a trial', whole: true }),
  'token-budget': numberFlag('token-budget', { describe: 'Tokens in and out for a trial', whole: true }),
  'task-cost': numberFlag('task-cost', { describe: 'US dollars for a trial' }),
  'max-cost': numberFlag('max-cost', { describe: 'US dollars for the whole evaluation' }),
  fresh: { type: 'boolean', describe: 'Forget earlier results of these trials, and start again' },
  html: { type: 'string', describe: 'Also write the report as a page, to this file' },
  check: { type: 'boolean', describe: 'Ask no model: see that tests fail at first, and pass with the solution' },
  effort: { type: 'string', describe: 'How hard every model thinks, as for exec' },
  'allow-host': list('Let commands reach a host'),
  'allow-private-host': list('The same, for a host at a private address'),
  'allow-port': {
    ...numberFlag('allow-port', {
      describe: 'Let commands reach a loopback port (repeatable)',
      whole: true,
      max: 65535,
    }),
    array: true,
  },
  'pass-env': list('Let commands see a secret-looking variable'),
  sandbox: choiceFlag('sandbox', {
    describe: "What confines commands, dscode's own sandbox or a container around it",
    choices: ['auto', 'external'],
  }),
} as const satisfies Flags

export const needs = ['store', 'sessions', 'history', 'processes', 'sandbox', 'rewind', 'presets'] as const

export type EvalContext = AdminContext<typeof flags, (typeof needs)[number]>
