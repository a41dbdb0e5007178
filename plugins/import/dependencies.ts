import type { AdminContext } from '../../kit/command-api.ts'
import type {} from '../config/api.ts'
import type {} from '../providers/api.ts'

export const needs = ['config', 'providers'] as const

export const flags = {
  yes: { type: 'boolean', alias: 'y', describe: 'Copy the items without asking, but no key' },
  'with-keys': { type: 'boolean', describe: 'Copy the keys in those items too' },
  'dry-run': { type: 'boolean', describe: 'Show the items, and change nothing' },
} as const

export type Context = AdminContext<typeof flags, (typeof needs)[number]>

/** Enough to tell whether a hook or a rule has been copied. */
export type Destination = Pick<Context, 'host'> & { services: Pick<Context['services'], 'config'> }
