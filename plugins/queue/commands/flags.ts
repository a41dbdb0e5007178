import type { Flags, SessionFlags } from '../../../kit/command-api.ts'
import { choiceFlag, numberFlag } from '../../../lib/flags.ts'
import type { JobStatus } from '../api.ts'

/** What the command line knows of `loop`, which does each job. */
export interface Loop {
  /** Those of its own flags that a job can carry. */
  flags: Flags
  groups: SessionFlags[]
}

export const STATUSES = [
  'queued',
  'running',
  'completed',
  'blocked',
  'failed',
  'interrupted',
  'cancelled',
] as const satisfies JobStatus[]

export const queueFlag = { queue: { type: 'string', describe: 'The name of the queue, if not "default"' } } as const

export const submitFlags = {
  repo: { type: 'string', describe: "A git URL, if not this repository's remote" },
  repos: { type: 'string', describe: 'A file with a git URL on each line, and perhaps a ref after it' },
  commit: { type: 'string', describe: 'The commit, branch or tag to start from, if not HEAD' },
  push: { type: 'string', describe: 'Have the worker push a new branch of this name once the goal is met' },
  wait: { type: 'boolean', describe: 'Wait for the end, and exit as loop would' },
  'request-id': { type: 'string', describe: 'Names the submission, so that giving it again makes no second job' },
  ...queueFlag,
} as const

export const listFlags = {
  status: { ...choiceFlag('status', { describe: 'Only these (repeatable)', choices: STATUSES }), array: true },
  limit: numberFlag('limit', { describe: 'How many (50 by default, and all with --json)', whole: true }),
  offset: numberFlag('offset', { describe: 'How many to skip', whole: true, min: 0 }),
  ...queueFlag,
} as const

export const showFlags = { patch: { type: 'boolean', describe: 'Print its patch alone' }, ...queueFlag } as const

export const applyFlags = {
  yes: { type: 'boolean', describe: 'Leave in place the hooks that it adds for git or another agent' },
  ...queueFlag,
} as const
