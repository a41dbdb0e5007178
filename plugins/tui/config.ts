import * as z from 'zod'
import { isRecord } from '../../lib/records.ts'
import type { OpenOptions } from '../agent/api.ts'
import { keysConfig } from './bindings.ts'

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
  /** When to ring the bell and send a desktop notice. */
  notify: z.enum(['away', 'always', 'never']).default('away'),
  /** Off, the window's title is left alone. */
  title: z.boolean().default(true),
  keys: keysConfig.default({}),
  launch: z.custom<Launch>(isRecord).default({ prompt: '', session: {}, hostFlags: [] }),
})

export type TuiConfig = z.infer<typeof tuiConfig>
