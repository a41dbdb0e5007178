import { parseJsonObject } from '../../lib/json-object.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'

/** The object in a JSON file, which may have comments and trailing commas. Undefined if there is no such file. */
export function readObject(file: string): Record<string, unknown> | undefined {
  const text = readTextIfPresent(file)
  return text === undefined ? undefined : parseJsonObject(text, file)
}
