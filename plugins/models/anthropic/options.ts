import * as z from 'zod'
import { COMMON_OPTIONS } from '../adapter-options.ts'

export const messagesOptions = z.strictObject({
  thinking: z.enum(['auto', 'adaptive', 'budget', 'none']).default('auto'),
  cache: z.enum(['5m', '1h', 'none']).default('5m'),
  maxTokens: z.int().positive().optional(),
  ...COMMON_OPTIONS,
})

/** Each is described in docs/models.md. */
export type MessagesOptions = z.output<typeof messagesOptions>
