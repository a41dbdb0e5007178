import type { HostService, Services } from '../../../host/api.ts'
import type { Args } from '../../../kit/command-api.ts'
import { numberFlag } from '../../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../../lib/time.ts'

export const DEFAULTS = { timeoutSeconds: 7200, attempts: 4, maxSteps: 1000, cloneMegabytes: 2000 }

const list = (describe: string) => ({ type: 'string', array: true, describe: `${describe} (repeatable)` }) as const
const whole = (flag: string, describe: string, max?: number) => numberFlag(flag, { describe, whole: true, max })

/** The most that a worker gives any job. */
export const ceilingFlags = {
  'allow-repo': list('Take jobs for repositories that match this URL, in which * is any text; required'),
  'allow-push': list('Let a job push a new branch whose name matches this, such as "dscode/*"'),
  'allow-host': list("Let a job's commands reach a host"),
  'allow-private-host': list('The same, for a host at a private address'),
  'allow-port': {
    ...whole('allow-port', "Let a job's commands reach this port of the loopback (repeatable)", 65535),
    array: true,
  },
  'pass-env': list("Let a job's commands see a secret-looking variable"),
  allow: list('Let a job do this unasked: TOOL or TOOL(PATTERN)'),
  model: list('A model that a job may choose, as ID or CONNECTION/ID; the first is the default'),
  'fallback-model': list('A CONNECTION/ID to take over when the model is down'),
  'max-cost': numberFlag('max-cost', { describe: 'US dollars for one job' }),
  'token-budget': whole('token-budget', 'Tokens in and out for one job'),
  timeout: numberFlag('timeout', {
    describe: `Seconds for one job's run (${DEFAULTS.timeoutSeconds} by default)`,
    max: MAX_TIMER_SECONDS,
  }),
  'max-steps': whole('max-steps', `Model replies in one turn (${DEFAULTS.maxSteps} by default)`),
  'max-turns': whole('max-turns', 'Turns for one job'),
  attempts: whole('attempts', `The most --attempts that a job may ask for (${DEFAULTS.attempts} by default)`),
  'max-clone-mb': whole(
    'max-clone-mb',
    `Megabytes of a clone's history, and of its files (${DEFAULTS.cloneMegabytes} by default)`,
  ),
} as const

export const WORK_SERVICES = [
  'store',
  'sessions',
  'history',
  'secrets',
  'processes',
  'models',
  'sandbox',
  'rewind',
  'textReview',
] as const

export interface WorkContext {
  args: Args<typeof ceilingFlags>
  host: HostService
  services: Pick<Services, (typeof WORK_SERVICES)[number]>
}
