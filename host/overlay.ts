import { dirname } from 'node:path'
import * as z from 'zod'
import { DscodeError } from '../lib/errors.ts'
import { isRecord } from '../lib/records.ts'
import { check, describeProblems } from '../lib/schema.ts'
import { MAX_TIMER_SECONDS } from '../lib/time.ts'

const rowFields = {
  /** The row to change or, under `insert`, a new id. */
  id: z.string().regex(/^[\w-]+$/, 'use letters, digits, "-" and "_"'),
  /** The plugin's module. Setting it on an existing row replaces that plugin. */
  name: z.string().min(1).optional(),
  /**
   * The plugin's settings, merged by key into those of earlier overlays. `null` removes a key, and a list is
   * replaced whole.
   */
  config: z.record(z.string(), z.unknown(), 'expected a mapping of keys to values').nullish(),
  /** `true` leaves the plugin out. */
  disabled: z.boolean().optional(),
  /** `true` turns a failure to load or start into a warning. */
  optional: z.boolean().optional(),
  /** How long the plugin may take to load, and again to start. By default 10. */
  startSeconds: z.number().positive().max(MAX_TIMER_SECONDS).optional(),
}
export const change = z.strictObject(rowFields)
export const insertion = z.strictObject({
  insert: z.array(
    z.strictObject({
      ...rowFields,
      /** The plugin's module. Setting it on an existing row replaces that plugin. */
      name: z.string().min(1),
      /** Only under `insert`. `true` marks a row that enforces a rule, and so cannot be optional. */
      policy: z.boolean().optional(),
      /**
       * Only under `insert`. `true` makes the row give way to a later one with its id, and to any that provides its
       * service. Built-in rows newer than 0.1.0 have it, so they never clash with your plugins. Built-in plugins then
       * go without that service; to stand in for it, change the row's `name`.
       */
      fallback: z.boolean().optional(),
    }),
  ),
})
const SHAPE = `An entry is "id" with any of ${Object.keys(rowFields).slice(1).join(', ')}; or "insert" with a list of rows, each with an id and a name.`

/** One row's part of an overlay. */
export interface Entry {
  inserts: boolean
  fields: z.infer<typeof change> & { policy?: boolean; fallback?: boolean }
  /** The file or flag that it came from. */
  source: string
  /** Where relative paths start. */
  folder: string
  /** Services that a row which it inserts may not provide. */
  reservedServices?: readonly string[]
  /** What to advise if its plugin fails, where that is not an edit of `source`. */
  wayToDisable?: string
  /** `file:line` of the entry, or of a key within it. */
  locate(path?: string[]): string
}

export type Overlay = Entry[]

export async function parseOverlay(source: { file: string; text: string }): Promise<Overlay> {
  const { file, text } = source
  if (text === '') return []
  const { items, locate } = (await import('./overlay-syntax.ts')).parseList(source)
  const entries: Entry[] = []
  for (const [index, item] of items.entries()) {
    const inserts = isRecord(item) && 'insert' in item
    const checked = await check<z.infer<typeof change | typeof insertion>>(inserts ? insertion : change, item)
    if (checked.problems) {
      const message = `${locate([`${index}`, ...(checked.problems[0]?.path ?? [])])}: ${describeProblems(checked.problems)}.`
      throw new DscodeError('OVERLAY_INVALID', { message, hint: SHAPE })
    }
    const rows = 'insert' in checked.value ? checked.value.insert : [checked.value]
    for (const [position, fields] of rows.entries()) {
      const start = inserts ? [`${index}`, 'insert', `${position}`] : [`${index}`]
      const folder = dirname(file)
      entries.push({ inserts, fields, source: file, folder, locate: (path = []) => locate([...start, ...path]) })
    }
  }
  return entries
}
