import { isRecord } from '../../../lib/records.ts'
import type { JsonSchema } from '../../../lib/schema.ts'
import type { ReplyPart, ToolSchema } from '../api.ts'
import { asList, asRecord, parseJson } from '../json.ts'

const SCALARS = ['string', 'number', 'integer', 'boolean', 'null']
const KEPT = [
  'description',
  'enum',
  'const',
  'pattern',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
]

class NotExpressible extends Error {}

/**
 * The tools in the dialect of DeepSeek's strict mode, where every property is required and an optional one may be null.
 * Undefined if any schema cannot be said in it, since the mode is for all the tools or none.
 */
export function strictTools(tools: readonly ToolSchema[]): ToolSchema[] | undefined {
  try {
    return tools.map(tool => ({ ...tool, parameters: strictObject(tool.parameters) }))
  } catch (error) {
    if (error instanceof NotExpressible) return undefined
    throw error
  }
}

function strictObject(schema: JsonSchema): JsonSchema {
  const { additionalProperties: extra, patternProperties, anyOf, oneOf, allOf, description } = schema
  if (extra || patternProperties || anyOf || oneOf || allOf) throw new NotExpressible()
  const properties = Object.entries(asRecord(schema.properties)).map(([name, property]) => {
    const forms = formsOf(asRecord(property))
    const needsNull = !asList(schema.required).includes(name) && !forms.some(({ type }) => type === 'null')
    return [name, oneOfForms(needsNull ? [...forms, { type: 'null' }] : forms)] as const
  })
  const required = properties.map(([name]) => name)
  return {
    type: 'object',
    description,
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  }
}

/** The alternatives that a schema allows, each of one type. Limits that are left out are still checked on the call. */
function formsOf(schema: JsonSchema): JsonSchema[] {
  const { type = typeOfValues(schema), description, anyOf = schema.oneOf } = schema
  if (Array.isArray(anyOf)) return anyOf.flatMap(form => formsOf({ description, ...asRecord(form) }))
  if (Array.isArray(type)) return type.flatMap(each => formsOf({ ...schema, type: each }))
  if (type === 'array') return [{ type, description, items: oneOfForms(formsOf(asRecord(schema.items))) }]
  if (type === 'object' && Object.keys(asRecord(schema.properties)).length > 0) return [strictObject(schema)]
  if (!SCALARS.includes(String(type))) throw new NotExpressible()
  return [{ type, ...Object.fromEntries(KEPT.filter(key => key in schema).map(key => [key, schema[key]])) }]
}

/** A schema may list its values and leave their type unsaid. */
function typeOfValues(schema: JsonSchema): string | undefined {
  const types = new Set(asList(schema.enum ?? [schema.const]).map(value => typeof value))
  return types.size === 1 ? [...types][0] : undefined
}

function oneOfForms(forms: JsonSchema[]): JsonSchema {
  return forms.length === 1 && forms[0] ? forms[0] : { anyOf: forms }
}

/** Takes out of a call the nulls that stand for "not given". */
export function withoutPlaceholders(part: ReplyPart, tools: readonly ToolSchema[]): ReplyPart {
  if (part.type !== 'call') return part
  const args = parseJson(part.arguments)
  const schema = tools.find(({ name }) => name === part.name)?.parameters
  return schema && isRecord(args) ? { ...part, arguments: JSON.stringify(prune(args, schema)) } : part
}

function prune(value: unknown, schema: JsonSchema): unknown {
  const forms = [schema, ...asList(schema.anyOf ?? schema.oneOf).map(asRecord)]
  if (Array.isArray(value)) return value.map(item => prune(item, asRecord(forms.find(form => form.items)?.items)))
  if (!isRecord(value)) return value
  const form = forms.find(({ properties }) => Object.keys(value).every(key => key in asRecord(properties))) ?? schema
  const given = Object.entries(value).filter(([key, item]) => item !== null || asList(form.required).includes(key))
  return Object.fromEntries(given.map(([key, item]) => [key, prune(item, asRecord(asRecord(form.properties)[key]))]))
}
