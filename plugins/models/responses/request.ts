import { sha256 } from '../../../lib/hash.ts'
import type { InputPart, Message, ModelRequest, ReplyPart } from '../api.ts'
import { asRecord } from '../json.ts'
import { dataUrl, encodeJson, encodeWithList, paragraphs, sendableArguments } from '../openai/encoding.ts'

/** An opaque part of a reply. Stored sessions hold this shape. */
export interface Kept {
  /** A reasoning item as it came, and the model that can read it. */
  reasoning?: object
  model?: string
  /** Of the text that follows: whether it was a remark on the way, or the answer. */
  phase?: string
}

const MAX_ID_LENGTH = 64
const MIN_OUTPUT_TOKENS = 16

const encoded = new WeakMap<Message, { model: string; items: Buffer[] }>()
const unreadable = new WeakSet<Kept>()

/** The whole conversation goes with every request, so that the provider need store nothing. */
export function encodeRequest(request: ModelRequest, fields: object): Buffer[] {
  const { model, system, tools, maxTokens } = request
  const head = {
    ...fields,
    model,
    stream: true,
    store: false,
    ...(maxTokens && { max_output_tokens: Math.max(maxTokens, MIN_OUTPUT_TOKENS) }),
    ...(system && { instructions: system }),
    // This API makes a schema strict unless it is told not to, and every optional argument required with it.
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      })),
    }),
  }
  return encodeWithList(
    head,
    'input',
    request.messages.flatMap(message => encodeMessage(message, model)),
  )
}

/** The reasoning in these messages is sent no more. Returns whether there was any. */
export function forgetReasoning(messages: readonly Message[]): boolean {
  const all = messages.flatMap(({ content }) => content.flatMap(part => (part.type === 'opaque' ? keptIn(part) : [])))
  const sent = all.filter(kept => kept.reasoning && !unreadable.has(kept))
  for (const kept of sent) unreadable.add(kept)
  for (const message of messages) encoded.delete(message)
  return sent.length > 0
}

function encodeMessage(message: Message, model: string): Buffer[] {
  const known = encoded.get(message)
  if (known?.model === model) return known.items
  const items = itemsOf(message, model).map(encodeJson)
  encoded.set(message, { model, items })
  return items
}

function itemsOf(message: Message, model: string): object[] {
  if (message.role === 'assistant') return replyItems(message.content, model)
  const { content } = message
  if (message.role === 'user') return [{ type: 'message', role: 'user', content: content.map(inputPart) }]
  const output = content.some(({ type }) => type === 'image') ? content.map(inputPart) : paragraphs(content)
  return [{ type: 'function_call_output', call_id: wireId(message.callId), output }]
}

function inputPart(part: InputPart): object {
  if (part.type === 'text') return { type: 'input_text', text: part.text }
  return { type: 'input_image', image_url: dataUrl(part), detail: 'auto' }
}

function replyItems(parts: ReplyPart[], model: string): object[] {
  // Reasoning that nothing follows, as in a reply that ran out of tokens, is refused.
  const end = parts.findLastIndex(({ type }) => type === 'text' || type === 'call') + 1
  return parts.slice(0, end).flatMap((part, at): object[] => {
    if (part.type === 'call') {
      return [{ type: 'function_call', call_id: wireId(part.id), name: part.name, arguments: sendableArguments(part) }]
    }
    if (part.type === 'text') {
      const content = [{ type: 'output_text', text: part.text }]
      return [{ type: 'message', role: 'assistant', content, phase: keptIn(parts[at - 1]).phase }]
    }
    const kept = keptIn(part)
    return kept.reasoning && kept.model === model && !unreadable.has(kept) ? [kept.reasoning] : []
  })
}

function keptIn(part: ReplyPart | undefined): Kept {
  return part?.type === 'opaque' ? asRecord(part.data) : {}
}

/** Another provider's id may be too long for this API. */
function wireId(id: string): string {
  return id.length > MAX_ID_LENGTH ? `call_${sha256(id).slice(0, 24)}` : id
}
