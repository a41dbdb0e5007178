import { DscodeError, messageOf } from '../../lib/errors.ts'
import { compileJsonSchema } from '../../lib/json-schema.ts'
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
    try {
      const source: unknown = JSON.parse(text)
      if (!isRecord(source)) throw new Error('it must be an object')
      this.#source = source
      this.#schema = compileJsonSchema(source)
    } catch (cause) {
      const message = `${file} is not a valid JSON Schema: ${messageOf(cause)}.`
      throw new DscodeError('SCHEMA_INVALID', { message, hint: 'Correct it; it must be plain JSON.', cause })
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
    const json = (/^```\w*\n(.*)```$/s.exec(answer.trim())?.[1] ?? answer).trim()
    let value: unknown
    try {
      value = JSON.parse(json)
    } catch (error) {
      return { problem: `it is not JSON (${messageOf(error)})` }
    }
    const { problems } = await check(this.#schema, value)
    return problems ? { problem: describeProblems(problems) } : { json }
  }
}
