import * as z from 'zod'
import { check, describeProblems } from './schema.ts'
import { plainText } from './terminal-text.ts'
import type { View } from './view.ts'

const MAX_CHARACTERS = 200_000

const text = z.string().transform(plainText)
const cell = z.union([text, z.number()], 'a cell must be a text or a number')
const table = z
  .object({
    type: z.literal('table'),
    columns: z.array(text).min(1),
    rows: z.array(z.array(cell)),
  })
  .refine(
    ({ columns, rows }) => rows.every(row => row.length === columns.length),
    'each row needs as many cells as there are columns',
  )
const link = z.object({
  url: z.url({ protocol: /^https?$/, normalize: true, error: 'expected an http or https address' }),
  label: text.optional(),
})
const view: z.ZodType<View> = z.array(
  z.discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text }),
    table,
    z.object({ type: z.literal('diff'), diff: z.string() }),
    z.object({ type: z.literal('links'), links: z.array(link) }),
  ]),
)

/** A plugin's view as it may be shown. One that cannot be becomes a text that says why, so the work is not lost. */
export async function showable(given: unknown): Promise<View> {
  const checked = await check(view, given)
  const refuse = (why: string): View => [{ type: 'text', text: `The plugin's view cannot be shown: ${why}.` }]
  if (checked.problems)
    return refuse(describeProblems(checked.problems.map(({ path, message }) => ({ path: ['view', ...path], message }))))
  return JSON.stringify(checked.value).length > MAX_CHARACTERS ? refuse('it is over 200,000 characters') : checked.value
}
