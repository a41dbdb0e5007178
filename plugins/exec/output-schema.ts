import { DscodeError, messageOf } from '../../lib/errors.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { compileJsonSchema } from '../../lib/json-schema.ts'
import { isNestingError, MAX_NESTING, parseShallowJson } from '../../lib/nesting.ts'
import { isRecord } from '../../lib/records.ts'
import { check, describeProblems, type JsonSchema, type Schema } from '../../lib/schema.ts'
import { readText } from '../../lib/text-file.ts'

const RULE = 'one JSON value and nothing else, with no code fence or comment'

/** What `--output-schema` asks of the final answer. */
export class OutputSchema {
  readonly #source: JsonSchema
  readonly #schema: Schema

  constructor(file: string) {
    const text = readText(file)
    this.#source = parseJsonObject(text, file)
    try {
      if (text.trim() === '') throw new Error('it is empty')
      // As a schema it would allow anything.
      const wrapper = ['schema', 'json_schema'].find(key => isRecord(this.#source[key]))
      if (wrapper) throw new Error(`it is wrapped as in an API request; keep only what "${wrapper}" holds`)
      this.#schema = compileJsonSchema(this.#source, { name: file })
    } catch (cause) {
      const problems = [...new Set(messageOf(cause).replace('schema is invalid: ', '').split(', '))].join(', ')
      const hint = 'Correct it; "$schema" may name draft-07, 2019-09 or 2020-12, the default.'
      throw new DscodeError('SCHEMA_INVALID', {
        message: `${file} is not a valid JSON Schema: ${problems}.`,
        hint,
        cause,
      })
    }
  }

  get instruction(): string {
    return `Your final message must be ${RULE}, valid under this JSON Schema:\n${JSON.stringify(this.#source)}`
  }

  correction(problem: string): string {
    return `Your answer does not satisfy the JSON Schema: ${problem}. Reply again with ${RULE}.`
  }

  /** The JSON text, out of any code fence, or what is wrong with it. */
  async judge(answer: string): Promise<{ json: string; problem?: undefined } | { problem: string }> {
    const json = (/^```\w*[^\S\n]*\n(.*)```$/s.exec(answer.trim())?.[1] ?? answer).trim()
    let value: unknown
    try {
      value = parseShallowJson(json, 'it')
    } catch (error) {
      if (isNestingError(error)) return { problem: `it is nested over ${MAX_NESTING} levels deep` }
      return { problem: `it is not JSON (${messageOf(error)})` }
    }
    const { problems } = await check(this.#schema, value)
    return problems ? { problem: describeProblems(problems) } : { json }
  }
}
