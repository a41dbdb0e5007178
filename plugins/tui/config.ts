import * as z from 'zod'
import { isRecord } from '../../lib/records.ts'
import type { OpenOptions } from '../agent/api.ts'

/** What the command line asked for. */
interface Launch {
  prompt: string
  images?: string[]
  session: OpenOptions
  hostFlags: string[]
}

export const tuiConfig = z.strictObject({
  /** Off, the terminal keeps the mouse for its own selection. */
  mouse: z.boolean().default(true),
  transcript: z.enum(['normal', 'verbose', 'summary']).default('normal'),
  launch: z.custom<Launch>(isRecord).default({ prompt: '', session: {}, hostFlags: [] }),
})

export type TuiConfig = z.infer<typeof tuiConfig>
