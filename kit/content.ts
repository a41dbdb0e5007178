import type { CallPart, InputPart, Message, Part } from '../plugins/models/api.ts'

export function textOf(content: readonly Part[]): string {
  return content.map(part => (part.type === 'text' ? part.text : '')).join('')
}

export function reasoningOf(content: readonly Part[]): string {
  return content.map(part => (part.type === 'reasoning' ? part.text : '')).join('')
}

/** The messages that no reply has followed, and so that the provider has yet to take. */
export function sinceLastReply(messages: readonly Message[]): Message[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
}

export function callsOf(content: readonly Part[]): CallPart[] {
  return content.filter(part => part.type === 'call')
}

/** Adds a line to the text that a result starts with. */
export function withNote(content: InputPart[], note: string): InputPart[] {
  const [first, ...rest] = content
  if (first?.type !== 'text') return [{ type: 'text', text: note }, ...content]
  return [{ ...first, text: `${first.text.trimEnd()}\n${note}` }, ...rest]
}
