import { dirname } from 'node:path'
import * as z from 'zod'
import { DscodeError } from '../lib/errors.ts'
import { isRecord } from '../lib/records.ts'
import { check, describeProblems } from '../lib/schema.ts'
import { MAX_TIMER_SECONDS } from '../lib/time.ts'

const rowFields = {
  id: z.string().regex(/^[\w-]+$/, 'use letters, digits, "-" and "_"'),
  name: z.string().min(1).optional(),
  config: z.record(z.string(), z.unknown(), 'expected a mapping of keys to values').nullish(),
  disabled: z.boolean().optional(),
  optional: z.boolean().optional(),
  startSeconds: z.number().positive().max(MAX_TIMER_SECONDS).optional(),
}
export const change = z.strictObject(rowFields)
export const insertion = z.strictObject({
  insert: z.array(
    z.strictObject({
      ...rowFields,
      name: z.string().min(1),
      policy: z.boolean().optional(),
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
