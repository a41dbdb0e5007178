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
  /** `false` leaves the mouse to the terminal, for its own selection. */
  mouse: z.boolean().default(true),
  /** The detail to start with. `summary` hides thinking and tool calls. */
  transcript: z.enum(['normal', 'verbose', 'summary']).default('normal'),
  /** When to ring the bell and send a desktop notice. `away` is while the terminal does not have the focus. */
  notify: z.enum(['away', 'always', 'never']).default('away'),
  /** `false` leaves the window's title alone. */
  title: z.boolean().default(true),
  /**
   * A key or a list of keys for each action, such as `{ send: ctrl+s, search: [ctrl+r, f3], suspend: [] }`. The
   * actions are `send`, `newLine`, `stop`, `interrupt`, `leave`, `plan`, `background`, `search`, `pasteImage`,
   * `editor`, `detail`, `suspend` and `redraw`.
   */
  keys: keysConfig.default({}),
  /** Set by the command line: the first prompt, the session and the flags. */
  launch: z.custom<Launch>(isRecord).default({ prompt: '', session: {}, hostFlags: [] }),
})

export type TuiConfig = z.infer<typeof tuiConfig>
