// Parsers, validators and JSON.stringify all recurse, so data from outside is measured before they meet it.
import { codeOf, DscodeError } from './errors.ts'

export const MAX_NESTING = 200

export function nestingError(source: string): DscodeError {
  const message = `${source} is nested over ${MAX_NESTING} levels deep.`
  return new DscodeError('NESTED_TOO_DEEP', { message, hint: 'Make it flatter.' })
}

export function isNestingError(error: unknown): error is DscodeError {
  return codeOf(error) === 'NESTED_TOO_DEEP'
}

/** `JSON.parse` for text from outside. Text that is not JSON throws the usual `SyntaxError`. */
export function parseShallowJson(text: string, source: string): unknown {
  // Most events of a stream are too short to open and close that many brackets.
  if (text.length > 2 * MAX_NESTING && scanBrackets(text).isTooDeep) throw nestingError(source)
  return JSON.parse(text)
}

/** For a value that a library has parsed. */
export function isTooDeep(value: unknown, levelsLeft = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levelsLeft === 0 || Object.values(value).some(inner => isTooDeep(inner, levelsLeft - 1))
}

/** Follows the strings and brackets of JSON text, valid or not. `endsOpen`: it ends inside one of them. */
export function scanBrackets(json: string): { isTooDeep: boolean; endsOpen: boolean } {
  let depth = 0
  let deepest = 0
  let inString = false
  for (let index = 0; index < json.length; index++) {
    const character = json.charAt(index)
    if (character === '"') inString = !inString
    else if (inString) index += character === '\\' ? 1 : 0
    else if (character === '{' || character === '[') deepest = Math.max(deepest, ++depth)
    else if (character === '}' || character === ']') depth--
  }
  return { isTooDeep: deepest > MAX_NESTING, endsOpen: inString || depth > 0 }
}
