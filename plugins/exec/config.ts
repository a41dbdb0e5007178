import * as z from 'zod'
import { isRecord } from '../../lib/records.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { OpenOptions } from '../agent/api.ts'
import type { Actor } from '../sessions/api.ts'

import { MAX_ATTEMPTS } from './loop.ts'

const isActor = (value: unknown): boolean => typeof value === 'string' && /^(user|automation)(:.+)?$/.test(value)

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
  /** Untrusted data, which follows the prompt. */
  attachments: z.array(z.strictObject({ source: z.string(), text: z.string() })).default([]),
  /** Stops when the IPC channel to the process that started this one closes. */
  exitWithParent: z.boolean().default(false),
  /** In whose name the log has the session, the prompt and the goal. */
  actor: z.custom<Actor>(isActor, 'expected "user", "user:NAME" or "automation:NAME"').default('user'),
  /** Makes the prompt a goal, as `dscode loop` does. */
  goal: z
    .strictObject({
      testCommand: z.string().trim().min(1, 'the test command is empty').optional(),
      maxTurns: z.int().positive().optional(),
    })
    .optional(),
  /** Pursues the goal in so many copies at once, as `loop --attempts` does. The goal needs a test command. */
  attempts: z.strictObject({ count: z.int().min(1).max(MAX_ATTEMPTS), first: z.boolean().optional() }).optional(),
  session: z.custom<OpenOptions>(isRecord).default({}),
})

export type ExecConfig = z.infer<typeof execConfig>
