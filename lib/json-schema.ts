import { Ajv, type ErrorObject } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import { messageOf } from './errors.ts'
import type { JsonSchema, Schema } from './schema.ts'
import { oneLine } from './terminal-text.ts'
import { timedMatch } from './timed-match.ts'

/** Notes which one is running, so that one that is cut off can be named. */
class Pattern extends RegExp {
  static running: string | undefined

  override test(text: string): boolean {
    Pattern.running = this.source
    const isMatch = super.test(text)
    Pattern.running = undefined
    return isMatch
  }
}

/** Schemas from other languages escape freely, as in `\-` or `\_`, which JavaScript's Unicode mode refuses. */
function toRegExp(pattern: string, flags: string): RegExp {
  try {
    return new Pattern(pattern, flags)
  } catch {
    return new Pattern(pattern)
  }
}
const regExp = Object.assign(toRegExp, { code: 'toRegExp' })

/**
 * Throws if the schema cannot be compiled. `validateSchema` also finds its subtler faults, which takes ten times as long.
 * Import this module on first use: ajv is slow to load.
 */
export function compileJsonSchema(source: JsonSchema, { name = 'the schema', validateSchema = true } = {}): Schema {
  const { $schema: dialect, $async: _, ...schema } = source
  const Validator = /draft-0\d/.test(String(dialect)) ? Ajv : /2019-09/.test(String(dialect)) ? Ajv2019 : Ajv2020
  const ajv = new Validator({ strict: false, allErrors: true, logger: false, validateSchema, code: { regExp } })
  formats.default(ajv)
  const isValid = ajv.compile(schema)
  const subject = (): string => (Pattern.running ? `the pattern ${oneLine(Pattern.running, 100)} in ${name}` : name)
  const validate: Schema['~standard']['validate'] = value => {
    Pattern.running = undefined
    try {
      return timedMatch(() => isValid(value), subject) ? { value } : { issues: toIssues(isValid.errors) }
    } catch (error) {
      // Backtracking nearly always means that the text does not match, so another value may well pass.
      const message = error instanceof RangeError ? `${name} recurses too deeply` : messageOf(error).replace(/\.$/, '')
      return { issues: [{ message }] }
    }
  }
  return { '~standard': { validate } }
}

function toIssues(errors: ErrorObject[] | null | undefined): { path: string[]; message: string }[] {
  return (errors ?? []).map(({ instancePath, message = 'is invalid', params }) => {
    const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue
    const path = instancePath
      .split('/')
      .slice(1)
      .map(step => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    return { path, message: detail === undefined ? message : `${message}: ${JSON.stringify(detail)}` }
  })
}
