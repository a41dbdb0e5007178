// The shapes in which servers send a piece of a reply.
import { isRecord } from '../../../lib/records.ts'
import { asList, asRecord, asText } from '../json.ts'
import { hasContent } from '../unused.ts'
import type { Replay } from './request.ts'

export interface Piece {
  text: string
  reasoning: string
  reasoningField: Replay['reasoningField']
  details: Record<string, unknown>[]
  calls: unknown[]
  extra: unknown
  /** The names of whatever else it held. */
  unused: string[]
}

const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text', 'thinking'] as const
const USED = ['content', 'refusal', 'reasoning_details', 'tool_calls', 'function_call', 'extra_content']
/** These say nothing that the others do not. */
const REDUNDANT = ['role', 'name', 'index', 'channel', 'prefix', 'token_id', 'token_ids', 'provider_specific_fields']
const KNOWN = new Set([...REASONING_FIELDS, ...USED, ...REDUNDANT])

export function readPiece(choice: Record<string, unknown>): Piece {
  const delta = asRecord(choice.delta ?? choice.message ?? { content: choice.text })
  const reasoningField = REASONING_FIELDS.find(field => textIn(delta[field]))
  const piece: Piece = {
    text: '',
    reasoning: reasoningField ? textIn(delta[reasoningField]) : '',
    reasoningField,
    details: asList(delta.reasoning_details).map(asRecord),
    calls: hasContent(delta.function_call) && !hasContent(delta.tool_calls) ? [{ function: delta.function_call }] : [],
    extra: delta.extra_content,
    unused: Object.keys(delta).filter(name => !KNOWN.has(name) && hasContent(delta[name])),
  }
  if (delta.tool_calls) piece.calls = piece.calls.concat(delta.tool_calls)
  for (const part of Array.isArray(delta.content) ? delta.content : [delta.content]) addPart(piece, part)
  piece.text += asText(delta.refusal)
  piece.reasoning ||= piece.details.map(({ text, summary }) => asText(text) || asText(summary)).join('')
  return piece
}

function addPart(piece: Piece, part: unknown): void {
  if (!isRecord(part)) piece.text += part ?? ''
  else if (part.type === 'thinking' || part.type === 'reasoning') {
    const text = textIn(part.thinking ?? part.summary ?? part.text)
    piece.reasoning += text
    if (text && Array.isArray(part.thinking)) piece.reasoningField = 'content'
  } else if (typeof (part.text ?? part.refusal) === 'string') piece.text += part.text ?? part.refusal
  else piece.unused.push(asText(part.type) || 'content')
}

/** Of a string, a part, or a list of parts. */
function textIn(value: unknown): string {
  if (Array.isArray(value)) return value.map(textIn).join('')
  return isRecord(value) ? textIn(value.text ?? value.content) : asText(value)
}
