import * as z from 'zod'
import { COMMON_OPTIONS } from '../adapter-options.ts'

export const messagesOptions = z.strictObject({
  /**
   * How effort is sent. `auto`: as `adaptive` thinking to Claude 4.6 and later, and as a token `budget` to other
   * models. `none`: not at all.
   */
  thinking: z.enum(['auto', 'adaptive', 'budget', 'none']).default('auto'),
  /** How long the prompt cache lasts. Breakpoints end the system text and the last two user messages. */
  cache: z.enum(['5m', '1h', 'none']).default('5m'),
  /**
   * The limit on one reply, which this API requires. By default the model's `maxOutputTokens`, or else 128000 from
   * Claude 4.6 on and 32000 before.
   */
  maxTokens: z.int().positive().optional(),
  ...COMMON_OPTIONS,
})

export type MessagesOptions = z.output<typeof messagesOptions>
