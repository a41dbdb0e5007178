import { type ParseErrorCode, parse, printParseErrorCode, visit } from 'jsonc-parser'
import { DscodeError } from './errors.ts'
import { MAX_NESTING, nestingError } from './nesting.ts'
import { isRecord } from './records.ts'

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true }

/** The object in JSON as people type it, with comments and trailing commas. No text at all is an empty object. */
export function parseJsonObject(text: string, file: string): Record<string, unknown> {
  const refuse = (line: number, problem: string): never => {
    throw new DscodeError('JSON_INVALID', { message: `${file}:${line + 1}: ${problem}.`, hint: 'Correct that line.' })
  }
  const keys: Set<string>[] = []
  let depth = 0
  const descend = (): void => {
    if (++depth > MAX_NESTING) throw nestingError(file)
  }
  visit(
    text,
    {
      onError: (code, offset, _length, line) => refuse(line, `not valid JSON (${explain(code, text.charAt(offset))})`),
      onArrayBegin: descend,
      onArrayEnd: () => void depth--,
      onObjectBegin() {
        descend()
        keys.push(new Set())
      },
      onObjectEnd() {
        depth--
        keys.pop()
      },
      onObjectProperty(key, _offset, _length, line) {
        if (keys.at(-1)?.has(key)) refuse(line, `the key "${key}" is given twice`)
        keys.at(-1)?.add(key)
      },
    },
    LENIENT,
  )
  const value: unknown = parse(text, [], LENIENT) ?? {}
  return isRecord(value) ? value : refuse(0, 'expected a JSON object')
}

function explain(code: ParseErrorCode, found: string): string {
  const name = printParseErrorCode(code)
  if (name === 'InvalidEscapeCharacter') return 'a backslash in a string must be doubled'
  if (found === '`') return 'backticks, such as those of a Markdown fence, are no part of JSON'
  if (/['“”‘’]/.test(found)) return `it takes straight double quotes, not ${found}`
  // A full-width comma or a no-break space looks like the real thing.
  const lookalike = found > '~' ? ` U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}` : ''
  return `${name.replace(/(?<=[a-z])[A-Z]/g, ' $&').toLowerCase()}${lookalike}`
}
