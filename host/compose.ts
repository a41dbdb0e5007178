import { DscodeError } from '../lib/errors.ts'
import { isRecord, mergePatch } from '../lib/records.ts'
import type { Entry, Overlay } from './overlay.ts'

export interface Row {
  id: string
  /** The module: `dscode:NAME`, a path or a package. */
  name: string
  config: Record<string, unknown>
  disabled?: boolean
  optional?: boolean
  /** It enforces a rule, so going on without it would be unsafe. */
  policy?: boolean
  /** It gives way to a later row that has its id, and to any that provides its service. */
  fallback?: boolean
  /** It has taken the id of a fallback row. */
  hasDisplaced?: boolean
  startSeconds?: number
  /** Every entry that touched it, in order. */
  entries: Entry[]
}

/** Pure: starting and `--dump-config` share this one result. */
export function compose(overlays: Overlay[]): Row[] {
  const rows = new Map<string, Row>()
  for (const entry of overlays.flat()) {
    const { config, ...fields } = entry.fields
    const before = entry.inserts ? newRow(rows, entry) : existingRow(rows, entry)
    const entries = [...before.entries, entry]
    const row = { ...before, ...fields, config: mergePatch(before.config, config ?? {}), entries }
    if (row.policy && row.optional) {
      const message = `${entry.locate(['optional'])}: "${row.id}" is a policy row, which cannot be optional.`
      throw new DscodeError('ROW_POLICY_OPTIONAL', { message, hint: 'Remove "optional".' })
    }
    rows.set(row.id, row)
  }
  return [...rows.values()]
}

function newRow(rows: Map<string, Row>, { fields: { id, name = '' }, locate }: Entry): Row {
  const taken = rows.get(id)?.entries[0]
  if (!taken || taken.fields.fallback)
    return { id, name, config: {}, entries: [], ...(taken && { hasDisplaced: true }) }
  throw new DscodeError('ROW_DUPLICATE', {
    message: `${locate(['id'])}: the id "${id}" is already taken at ${taken.locate()}.`,
    hint: `Choose another id, or change that row with "- id: ${id}" outside "insert".`,
  })
}

function existingRow(rows: Map<string, Row>, { fields: { id }, locate }: Entry): Row {
  const row = rows.get(id)
  if (row) return row
  throw new DscodeError('ROW_UNKNOWN', {
    message: `${locate(['id'])}: no row has the id "${id}".`,
    hint: `Add a new row under "- insert:", or choose one of: ${[...rows.keys()].join(', ')}.`,
  })
}

/** The entry that last set the value at `path`, such as `['config', 'timeoutSeconds']`, or as much of it as any did. */
export function entryThatSet(row: Row, path: string[]): Entry {
  const sets = (entry: Entry): boolean =>
    path.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), entry.fields) !== undefined
  return row.entries.findLast(sets) ?? entryThatSet(row, path.slice(0, -1))
}
