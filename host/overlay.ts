import { dirname } from 'node:path'
import { stripComments } from 'jsonc-parser'
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml'
import * as z from 'zod'
import { DscodeError, messageOf } from '../lib/errors.ts'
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
  insert: z.array(z.strictObject({ ...rowFields, name: z.string().min(1), policy: z.boolean().optional() })),
})
const SHAPE = `An entry is "id" with any of ${Object.keys(rowFields).slice(1).join(', ')}; or "insert" with a list of rows, each with an id and a name.`

/** One row's part of a layer. */
export interface Entry {
  inserts: boolean
  fields: z.infer<typeof change> & { policy?: boolean }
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

export type Layer = Entry[]

export async function parseOverlay({ file, text: saved }: { file: string; text: string }): Promise<Layer> {
  const text = saved.replace(/\r(?!\n)/g, '\n')
  const lines = new LineCounter()
  // Blanking JSON's comments keeps every position, and what remains is YAML.
  const document = parseDocument(/\.jsonc?$/i.test(file) ? stripComments(text, ' ') : text, {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
  })
  const locate = (path: string[]): string => `${file}:${lines.linePos(offsetOf(document, path)).line}`
  const entries: Entry[] = []
  for (const [index, item] of itemsOf(document, file, lines).entries()) {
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

function itemsOf(document: Document, file: string, lines: LineCounter): unknown[] {
  const refuse = (offset: number, problem: string): never => {
    const message = `${file}:${lines.linePos(offset).line}: ${problem}.`
    throw new DscodeError('OVERLAY_SYNTAX', { message, hint: 'An overlay is plain YAML or JSON; correct that line.' })
  }
  const [fault] = [...document.errors, ...document.warnings]
  if (fault) refuse(fault.pos[0], fault.code === 'MULTIPLE_DOCS' ? '"---" starts a second document' : fault.message)
  visit(document, {
    Alias(_, alias, ancestors) {
      const target = alias.resolve(document)
      const at = alias.range?.[0] ?? 0
      if (!target) refuse(at, `*${alias.source} names no anchor; put quotes around a value that starts with "*"`)
      else if (ancestors.includes(target)) refuse(at, `*${alias.source} is part of the value that it stands for`)
    },
  })
  let items: unknown
  try {
    items = document.toJS() ?? []
  } catch (cause) {
    const hint = 'Write its values out, with fewer aliases.'
    throw new DscodeError('OVERLAY_SYNTAX', { message: `${file}: ${messageOf(cause)}.`, hint, cause })
  }
  if (Array.isArray(items)) return items
  throw new DscodeError('OVERLAY_INVALID', {
    message: `${file}:${lines.linePos(offsetOf(document, [])).line}: an overlay is a list.`,
    hint: 'Start each entry with "- id:" or "- insert:".',
  })
}

/** Where the key at `path` starts, or else its nearest ancestor. */
function offsetOf(document: Document, path: string[]): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0
  const parent = document.getIn(path.slice(0, -1), true)
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true)
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1))
}
