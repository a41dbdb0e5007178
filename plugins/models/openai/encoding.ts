import { isRecord } from '../../../lib/records.ts'
import type { CallPart, ImagePart, InputPart } from '../api.ts'
import { parseJson } from '../json.ts'

const COMMA = Buffer.from(',')
const ITEMS_IN_PIECE = 32

/** By their last item. */
const fullPieces = new WeakMap<Buffer, { items: Buffer[]; bytes: Buffer }>()

/** Half of a surrogate pair, left by cutting text, would become an escape that strict JSON parsers refuse. */
export function encodeJson(value: object): Buffer {
  // An escaped backslash is matched too, so that the text after it is not taken for an escape.
  const json = JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? '\ufffd')
  // Messages are kept for long, and one that was cut from Node's pool of buffers would keep all of that alive.
  return Buffer.from(new TextEncoder().encode(json).buffer)
}

/**
 * An object that ends in a list of items which are already encoded, so that a later body only adds to an earlier one. It
 * comes in pieces, most of them shared with that body: a whole copy at each step would soon outweigh the conversation.
 */
export function encodeWithList(head: object, name: string, items: Buffer[]): Buffer[] {
  const pieces: Buffer[] = [encodeJson(head).subarray(0, -1), Buffer.from(`,"${name}":[`)]
  for (let start = 0; start < items.length; start += ITEMS_IN_PIECE) {
    if (start > 0) pieces.push(COMMA)
    pieces.push(pieceOf(items.slice(start, start + ITEMS_IN_PIECE)))
  }
  return [...pieces, Buffer.from(']}')]
}

function pieceOf(items: Buffer[]): Buffer {
  const last = items[ITEMS_IN_PIECE - 1]
  const known = last && fullPieces.get(last)
  if (known?.items.every((item, index) => item === items[index])) return known.bytes
  const bytes = Buffer.concat(items.flatMap(item => [COMMA, item]).slice(1))
  if (last) fullPieces.set(last, { items, bytes })
  return bytes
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
