import { usageError } from '../../lib/errors.ts'
import type { ConfigKey } from './api.ts'

const STEP = '(?:"[^"]+"|[^."=\\s]+)'
const WHOLE = new RegExp(`^${STEP}(?:\\.${STEP})*$`)
const FULL_NAMES = new Map([
  ['model', 'models.model'],
  ['effort', 'models.effort'],
  ['connection', 'models.connection'],
  ['permission', 'permissions.preset'],
])

/** Reads `ROW.KEY`. A step that holds a dot, as many model ids do, goes in double quotes. */
export function parseKey(text: string, { allowRow = false } = {}): ConfigKey {
  const name = FULL_NAMES.get(text) ?? text
  const steps = WHOLE.test(name) ? (name.match(new RegExp(STEP, 'g')) ?? []) : []
  const [row, ...path] = steps.map(step => step.replaceAll('"', ''))
  if (row && (allowRow || path.length > 0)) return { row, path }
  const hint = 'Write ROW.KEY, as in: dscode config set models.effort max.'
  throw usageError(`"${text.replace(/=.*/s, '=…')}" names no key.`, hint)
}
