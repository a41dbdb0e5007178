import type { Message, ModelRequest, Part } from '../models/api.ts'

const BYTES_PER_TOKEN = 4
const TOKENS_PER_IMAGE = 1000
const TOKENS_PER_MESSAGE = 4

export function sizeOfText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)
}

/** An estimate, in tokens, of one message with this content. */
export function sizeOfContent(content: readonly Part[]): number {
  return content.reduce((sum, part) => sum + sizeOfPart(part), TOKENS_PER_MESSAGE)
}

export function sizeOfMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, { content }) => sum + sizeOfContent(content), 0)
}

export function sizeOfRequest({ system, tools, messages }: ModelRequest): number {
  return sizeOfText(system) + sizeOfText(JSON.stringify(tools)) + sizeOfMessages(messages)
}

function sizeOfPart(part: Part): number {
  if (part.type === 'image') return TOKENS_PER_IMAGE
  if (part.type === 'opaque') return 0
  return sizeOfText(part.type === 'call' ? part.name + part.arguments : part.text)
}
