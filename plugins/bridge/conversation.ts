import { callsOf } from '../../kit/content.ts'
import type { InputPart, Message, ReplyPart } from '../models/api.ts'
import { invalid } from './errors.ts'
import type { ReasoningSeal } from './reasoning.ts'
import type { Content, InputItem, ResponsesRequest } from './request.ts'
import { flatName } from './toolbox.ts'

type Result = Extract<Message, { role: 'tool' }>

const note = (text: string): InputPart => ({ type: 'text', text })

/** A request's items as a system text and messages, in the order that Chat Completions servers insist on. */
export function conversationOf(
  request: ResponsesRequest,
  seal: ReasoningSeal,
): { system: string; messages: Message[] } {
  const conversation = new Conversation(seal)
  for (const item of request.input) conversation.add(item)
  const messages = conversation.finish()
  if (messages.length === 0) throw invalid('input: it needs a message from the user.')
  const schema = request.text?.format?.schema
  const format = schema && `Your final answer must be only JSON that fits this schema: ${JSON.stringify(schema)}`
  return { system: [request.instructions, ...conversation.system, format].filter(Boolean).join('\n\n'), messages }
}

class Conversation {
  readonly system: string[] = []
  readonly #messages: Message[] = []
  readonly #seal: ReasoningSeal
  /** Each call gets its result's place at once, so the result follows it wherever it stands in the input. */
  readonly #unanswered = new Map<string, Result>()
  #reply: ReplyPart[] = []

  constructor(seal: ReasoningSeal) {
    this.#seal = seal
  }

  add(item: InputItem): void {
    if (item.type === 'other') return
    if (item.type === 'reasoning') this.#reply.push(...this.#seal.open(item.encrypted_content ?? ''))
    else if (item.type === 'message') this.#addMessage(item.role, partsOf(item.content))
    else if ('output' in item) this.#addResult(item.call_id ?? '', partsOf(item.output))
    else {
      const args = 'input' in item ? JSON.stringify({ input: item.input }) : item.arguments
      this.#reply.push({ type: 'call', id: item.call_id, name: flatName(item), arguments: args })
    }
  }

  finish(): Message[] {
    this.#endReply()
    return this.#messages
  }

  #addMessage(role: string, content: InputPart[]): void {
    const texts = content.filter(part => part.type === 'text')
    if (role === 'assistant') return void this.#reply.push(...texts)
    this.#endReply()
    // A later developer message stays in its place: moving it to the front would cost the cache.
    if (role !== 'user' && this.#messages.length === 0) this.system.push(...texts.map(({ text }) => text))
    else this.#messages.push({ role: 'user', content })
  }

  #addResult(callId: string, content: InputPart[]): void {
    this.#endReply()
    const result = this.#unanswered.get(callId)
    this.#unanswered.delete(callId)
    if (result) result.content = content
    else this.#messages.push({ role: 'user', content: [note('The result of an earlier tool call:'), ...content] })
  }

  #endReply(): void {
    const calls = callsOf(this.#reply)
    const content = calls.length > 0 ? this.#reply : this.#reply.filter(part => part.type === 'text')
    this.#reply = []
    // Some providers want their signed thinking first, though it reaches the client after the text.
    const rank = ({ type }: ReplyPart): number => (type === 'text' || type === 'call' ? 1 : 0)
    if (content.length > 0) {
      this.#messages.push({ role: 'assistant', content: content.sort((a, b) => rank(a) - rank(b)) })
    }
    for (const { id, name } of calls) {
      const result: Result = { role: 'tool', callId: id, name, ok: true, content: [note('The call gave no result.')] }
      this.#unanswered.set(id, result)
      this.#messages.push(result)
    }
  }
}

function partsOf(content: Content): InputPart[] {
  if (typeof content === 'string') return [note(content)]
  return content.map(part => {
    const text = part.text ?? part.refusal
    if (typeof text === 'string') return note(text)
    const [head, mediaType] = /^data:(image\/[\w.+-]+);base64,/.exec(part.image_url ?? '') ?? []
    if (head && mediaType && part.image_url) {
      return { type: 'image', mediaType, data: part.image_url.slice(head.length) }
    }
    return note(`[An attachment (${part.type}) was left out, because only text and inline images can be sent.]`)
  })
}
