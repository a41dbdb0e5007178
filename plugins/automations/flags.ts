import type { PatchCheck, SessionFlags } from '../../kit/command-api.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'

/** What the command line knows of `loop`, which does each run. */
export interface Loop {
  /** The groups of its flags that an automation stores. */
  storedGroups: SessionFlags[]
  checkPatches: PatchCheck
}

export const definitionFlags = {
  prompt: { type: 'string', describe: 'The goal of each run' },
  schedule: choiceFlag('schedule', {
    describe: 'When it runs (by default manual, which waits for "automation run")',
    choices: ['manual', 'interval', 'cron'],
  }),
  'interval-seconds': numberFlag('interval-seconds', {
    describe: "Seconds from one run to the next, counted from when it was enabled (60 to 366 days' worth)",
    whole: true,
    min: 60,
    max: 366 * 86_400,
  }),
  cron: { type: 'string', describe: 'Five fields, as in "30 9 * * MON-FRI", or a word such as @daily' },
  timezone: { type: 'string', describe: "The time zone for --cron; by default, this machine's at creation" },
  'test-cmd': { type: 'string', describe: 'A command that must pass before a run counts as complete' },
  patch: { type: 'string', array: true, describe: 'Store an overlay file, to apply to each run (repeatable)' },
  timeout: numberFlag('timeout', { describe: 'Seconds for one run (3600 by default)', max: MAX_TIMER_SECONDS }),
  'max-turns': numberFlag('max-turns', { describe: 'Turns for one run', whole: true }),
  'daily-token-budget': numberFlag('daily-token-budget', {
    describe: "Tokens for a day's runs (20 million by default)",
    whole: true,
  }),
  queue: { type: 'string', describe: 'Have a worker of this queue do each run; the usual name is "default"' },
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
