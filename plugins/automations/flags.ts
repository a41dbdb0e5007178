import { choiceFlag, numberFlag } from '../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { modelFlags } from '../agent/cli.ts'
import { limitsFlags } from '../limits/cli.ts'
import { permissionsFlags } from '../permissions/cli.ts'
import { sandboxFlags } from '../sandbox/cli.ts'

/** The groups of `loop`'s flags that an automation stores. */
export const storedGroups = [modelFlags, permissionsFlags, sandboxFlags, limitsFlags]

export const definitionFlags = {
  prompt: { type: 'string', describe: 'The goal of each run' },
  schedule: choiceFlag('schedule', { describe: 'When it runs', choices: ['manual', 'interval', 'cron'] }),
  'interval-seconds': numberFlag('interval-seconds', {
    describe: 'From one run to the next',
    whole: true,
    min: 60,
    max: 366 * 86_400,
  }),
  cron: { type: 'string', describe: 'Five fields, as in "30 9 * * MON-FRI"' },
  timezone: { type: 'string', describe: "For --cron, if not this machine's" },
  'test-cmd': { type: 'string', describe: 'A command that must pass before a run counts as complete' },
  patch: { type: 'string', array: true, describe: 'Store an overlay file, to apply to each run (repeatable)' },
  timeout: numberFlag('timeout', { describe: 'Seconds for one run (3600 by default)', max: MAX_TIMER_SECONDS }),
  'max-turns': numberFlag('max-turns', { describe: 'Turns for one run', whole: true }),
  'daily-token-budget': numberFlag('daily-token-budget', {
    describe: "Tokens for a day's runs (20 million by default)",
    whole: true,
  }),
  ...(Object.assign({}, ...storedGroups.map(({ flags }) => flags)) as Record<never, never>),
  trust: { type: 'boolean', describe: 'Record the workspace as trusted' },
} as const

export const updateFlags = {
  name: { type: 'string', describe: 'A new name' },
  ...definitionFlags,
  unset: { type: 'string', array: true, describe: 'Return a flag to its default, as in --unset test-cmd (repeatable)' },
} as const

export const pageFlags = {
  limit: numberFlag('limit', { describe: 'How many (100 by default)', whole: true, max: 500 }),
  offset: numberFlag('offset', { describe: 'How many to skip', whole: true, min: 0 }),
} as const
