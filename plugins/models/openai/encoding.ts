import { isRecord } from '../../../lib/records.ts'
import type { CallPart, ImagePart, InputPart } from '../api.ts'
import { parseJson } from '../json.ts'

const COMMA = Buffer.from(',')

/** Half of a surrogate pair, left by cutting text, would become an escape that strict JSON parsers refuse. */
export function encodeJson(value: object): Buffer {
  // An escaped backslash is matched too, so that the text after it is not taken for an escape.
  return Buffer.from(JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? '\ufffd'))
}

/** An object that ends in a list of items which are already encoded, so that a later body only adds to an earlier one. */
export function encodeWithList(head: object, name: string, items: Buffer[]): Buffer {
  const list = items.flatMap(item => [COMMA, item]).slice(1)
  return Buffer.concat([encodeJson(head).subarray(0, -1), Buffer.from(`,"${name}":[`), ...list, Buffer.from(']}')])
}

export function paragraphs(parts: InputPart[]): string {
  return parts.flatMap(part => (part.type === 'text' ? part.text : [])).join('\n\n')
}

export function dataUrl({ mediaType, data }: ImagePart): string {
  return `data:${mediaType};base64,${data}`
}

/** Many servers parse past arguments, and would refuse every later request over one broken call. */
export function sendableArguments(call: CallPart): string {
  return isRecord(parseJson(call.arguments)) ? call.arguments : '{}'
}
