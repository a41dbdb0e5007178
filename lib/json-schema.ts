import { Ajv, type ErrorObject } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import type { JsonSchema, Schema } from './schema.ts'

/** Schemas from other languages escape freely, as in `\-` or `\_`, which JavaScript's Unicode mode refuses. */
function toRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags)
  } catch {
    return new RegExp(pattern)
  }
}
const regExp = Object.assign(toRegExp, { code: 'toRegExp' })

/**
 * Throws if the schema cannot be compiled. `validateSchema` also finds its subtler faults, which takes ten times as long.
 * Import this module on first use: ajv is slow to load.
 */
export function compileJsonSchema(source: JsonSchema, { validateSchema = true } = {}): Schema {
  const { $schema: dialect, $async: _, ...schema } = source
  const Validator = /draft-0\d/.test(String(dialect)) ? Ajv : /2019-09/.test(String(dialect)) ? Ajv2019 : Ajv2020
  const ajv = new Validator({ strict: false, allErrors: true, logger: false, validateSchema, code: { regExp } })
  formats.default(ajv)
  const isValid = ajv.compile(schema)
  return { '~standard': { validate: value => (isValid(value) ? { value } : { issues: toIssues(isValid.errors) }) } }
}

function toIssues(errors: ErrorObject[] | null | undefined): { path: string[]; message: string }[] {
  return (errors ?? []).map(({ instancePath, message = 'is invalid', params }) => {
    const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue
    const path = instancePath.split('/').slice(1)
    return { path, message: detail === undefined ? message : `${message}: ${JSON.stringify(detail)}` }
  })
}
