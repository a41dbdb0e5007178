import { isRecord } from '../../../lib/records.ts'
import type { JsonSchema } from '../../../lib/schema.ts'
import { asList } from '../json.ts'

const COMBINERS = ['anyOf', 'oneOf', 'allOf']
const MAPS = ['properties', '$defs', 'definitions']

/** The schema with a `type` on every node, for a server that refuses one without. */
export function withTypes(schema: JsonSchema): JsonSchema {
  const typed = (node: unknown): unknown => (isRecord(node) ? withTypes(node) : node)
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (COMBINERS.includes(keyword)) return [keyword, asList(value).map(typed)]
    if (!MAPS.includes(keyword) || !isRecord(value)) return [keyword, keyword === 'items' ? typed(value) : value]
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, node]) => [name, typed(node)]))]
  })
  const needsNone = ['type', '$ref', ...COMBINERS].some(keyword => keyword in schema)
  return { ...(!needsNone && { type: likelyType(schema) }), ...Object.fromEntries(entries) }
}

function likelyType(schema: JsonSchema): string {
  if (schema.properties || schema.required) return 'object'
  if (schema.items) return 'array'
  const type = typeof (schema.const ?? asList(schema.enum)[0])
  return type === 'number' || type === 'boolean' ? type : 'string'
}
