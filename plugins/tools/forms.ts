// Reads a JSON Schema as a flat list of alternatives. This only guides conversion: the validator has the last word.
import { asList, isRecord, recordAt } from '../../lib/records.ts'
import type { JsonSchema } from '../../lib/schema.ts'

/** A schema with no `$ref`, `anyOf`, `oneOf` or `allOf`, and at most one type. */
export type Form = JsonSchema

const ANYTHING: Form[] = [{}]
/** Alternatives multiply. A schema with more of them guides nothing. */
const MAX_FORMS = 200

export class Forms {
  readonly #root: JsonSchema
  readonly #known = new WeakMap<JsonSchema, Form[]>()

  constructor(root: JsonSchema) {
    this.#root = root
  }

  of(schema: unknown): Form[] {
    if (!isRecord(schema)) return schema === false ? [] : ANYTHING
    const known = this.#known.get(schema)
    if (known) return known
    // For a schema that is one of its own alternatives.
    this.#known.set(schema, ANYTHING)
    const forms = this.#flatten(schema)
    this.#known.set(schema, forms)
    return forms
  }

  #flatten({ $ref, anyOf, oneOf, allOf, type, nullable, ...own }: JsonSchema): Form[] {
    const types = type === undefined ? [type] : [type, nullable === true ? 'null' : []].flat()
    const demands = [
      ...(typeof $ref === 'string' ? [this.of(this.#target($ref))] : []),
      ...[anyOf, oneOf].filter(Array.isArray).map(choices => choices.flatMap(choice => this.of(choice))),
      ...asList(allOf).map(part => this.of(part)),
    ]
    let forms: Form[] = types.map(each => ({ ...own, type: each }))
    for (const choices of demands) {
      if (forms.length * choices.length > MAX_FORMS) return ANYTHING
      forms = forms.flatMap(form => choices.map(choice => merged(form, choice)))
    }
    return forms
  }

  #target(reference: string): JsonSchema {
    const [start, ...steps] = reference.split('/')
    return start === '#' ? recordAt(this.#root, ...steps) : {}
  }
}

function merged(a: Form, b: Form): Form {
  const properties = (a.properties ?? b.properties) && { ...recordAt(b, 'properties'), ...recordAt(a, 'properties') }
  return { ...a, ...b, type: b.type ?? a.type, properties, required: [...asList(a.required), ...asList(b.required)] }
}

/** The only values that the form allows, if it lists them. */
export function valuesOf(form: Form): unknown[] | undefined {
  return 'const' in form ? [form.const] : Array.isArray(form.enum) ? form.enum : undefined
}

/** Whether the value is of the form's kind. What lies inside a list or an object is not looked at. */
export function fits(value: unknown, form: Form): boolean {
  const kind = kindOf(value)
  const isHolder = kind === 'array' || kind === 'object'
  const isListed = valuesOf(form)?.some(listed => (isHolder ? kindOf(listed) === kind : listed === value)) ?? true
  return isListed && ((form.type ?? kind) === kind || (form.type === 'integer' && Number.isInteger(value)))
}

function kindOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value
}
