import { Ajv2020 } from 'ajv/dist/2020.js'
import { isRecord, recordAt } from '../../lib/records.ts'
import type { JsonSchema } from '../../lib/schema.ts'

const HOLDS_ONE = ['items', 'additionalProperties', 'not', 'if', 'then', 'else', 'contains', 'propertyNames']
const HOLDS_LIST = ['anyOf', 'oneOf', 'allOf', 'prefixItems']
const HOLDS_MAP = ['properties', 'patternProperties', '$defs', 'definitions']

/** What it compiles is thrown away, so optimising that would be wasted. */
const ajv = new Ajv2020({
  strict: false,
  logger: false,
  addUsedSchema: false,
  validateFormats: false,
  code: { optimize: false },
})

/** A tool's input schema in a form that providers take and that compiles. Throws if it cannot be made so. */
export function usableSchema(given: unknown): JsonSchema {
  const repaired = repair(given ?? {})
  if (!isRecord(repaired) || (repaired.type ?? 'object') !== 'object') throw new Error('its input is not an object')
  // Providers take no alternatives at the top, so their fields are pooled and the server judges the mix.
  const { anyOf, oneOf, allOf, not: _not, enum: _enum, $ref, ...root } = repaired
  const target = typeof $ref === 'string' ? recordAt(repaired, ...$ref.split('/').slice(1)) : {}
  const pooled = [target, anyOf, oneOf, allOf, root].flat().map(form => recordAt(form, 'properties'))
  const required = root.required ?? target.required
  const schema = { ...root, type: 'object', properties: Object.assign({}, ...pooled), required }
  const plain: JsonSchema = JSON.parse(JSON.stringify(schema))
  ajv.compile(plain)
  ajv.removeSchema(plain)
  return plain
}

/** Rewrites the older drafts and the usual slips as draft 2020-12. */
function repair(given: unknown): unknown {
  if (!isRecord(given)) return given
  const { $schema: _dialect, $async: _async, id: _id, ...schema } = given
  if (Array.isArray(schema.items)) Object.assign(schema, { prefixItems: schema.items, items: {} })
  if ([schema.type].flat().includes('array')) schema.items ??= {}
  if (!Array.isArray(schema.required)) delete schema.required
  if (schema.type === undefined) delete schema.nullable
  if (!isPattern(schema.pattern)) delete schema.pattern
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[flag] === 'boolean') schema[flag] = schema[flag] ? schema[bound] : undefined
  }
  for (const [key, value] of Object.entries(schema)) {
    if (value === null && key !== 'const' && key !== 'default') delete schema[key]
    else if (HOLDS_ONE.includes(key)) schema[key] = repair(value)
    else if (HOLDS_LIST.includes(key) && Array.isArray(value)) schema[key] = value.map(repair)
    else if (HOLDS_MAP.includes(key) && isRecord(value)) {
      schema[key] = Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, repair(inner)]))
    }
  }
  return schema
}

/** Servers in other languages write patterns that JavaScript cannot read. */
function isPattern(pattern: unknown): boolean {
  try {
    return typeof pattern === 'string' && Boolean(new RegExp(pattern, 'u'))
  } catch {
    return false
  }
}
