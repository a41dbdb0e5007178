import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'

/** The object in a JSON file, which may have comments and trailing commas. Undefined if there is no such file. */
export function readObject(file: string): Record<string, unknown> | undefined {
  const text = readTextIfPresent(file)
  if (text === undefined) return undefined
  const refusal = (offset: number, problem: string): DscodeError => {
    const line = text.slice(0, offset).split(/\r\n|\r|\n/).length
    return new DscodeError('PLUGIN_INVALID', { message: `${file}:${line}: ${problem}.`, hint: 'Correct that line.' })
  }
  const errors: ParseError[] = []
  const value: unknown = parse(text, errors, { allowTrailingComma: true })
  const [fault] = errors
  if (fault) throw refusal(fault.offset, `not valid JSON (${printParseErrorCode(fault.error)})`)
  if (!isRecord(value)) throw refusal(0, 'expected a JSON object')
  const keys: Set<string>[] = []
  visit(text, {
    onObjectBegin: () => void keys.push(new Set()),
    onObjectEnd: () => void keys.pop(),
    onObjectProperty(key, offset) {
      if (keys.at(-1)?.has(key)) throw refusal(offset, `the key "${key}" is given twice`)
      keys.at(-1)?.add(key)
    },
  })
  return value
}
