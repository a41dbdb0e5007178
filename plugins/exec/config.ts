import * as z from 'zod'
import { isRecord } from '../../lib/records.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { OpenOptions } from '../agent/api.ts'

export const execConfig = z.strictObject({
  prompt: z.string().default(''),
  waitForStdin: z.boolean().default(false),
  json: z.boolean().default(false),
  quiet: z.boolean().default(false),
  transcript: z.enum(['normal', 'verbose', 'summary']).default('normal'),
  approveAll: z.boolean().default(false),
  timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).optional(),
  outputSchema: z.string().optional(),
  images: z.array(z.string()).default([]),
  session: z.custom<OpenOptions>(isRecord).default({}),
})

export type ExecConfig = z.infer<typeof execConfig>
