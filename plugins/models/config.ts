import * as z from 'zod'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { connectionFields, effort, name } from './connection-config.ts'
import { TEMPLATE_IDS } from './templates.ts'

const seconds = z.number().nonnegative().max(MAX_TIMER_SECONDS)
const connection = z.strictObject({ template: z.enum(TEMPLATE_IDS).optional(), ...connectionFields })

export const config = z.strictObject({
  connection: name.optional(),
  model: name.optional(),
  effort: effort.optional(),
  fallback: z
    .preprocess(
      value => (typeof value === 'string' ? [value] : value),
      z.array(name.regex(/.\/./, 'must be CONNECTION/ID')),
    )
    .default([]),
  connections: z.record(z.string().regex(/^[\w.-]+$/), connection).default({}),
  retries: z.int().min(0).max(100).default(5),
  retryDelaySeconds: seconds.default(0.5),
  maxRetryWaitSeconds: seconds.default(60),
  idleSeconds: seconds.positive().default(300),
  keepAliveSeconds: seconds.positive().optional(),
})

export type Config = z.output<typeof config>
