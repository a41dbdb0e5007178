import { createHash } from 'node:crypto'
import { sinceLastReply } from '../../kit/content.ts'
import { messageOf } from '../../lib/errors.ts'
import type { Session } from '../sessions/api.ts'
import type { ImagePart, Message, ModelRequest, Part, TextPart } from './api.ts'
import { asRecord } from './json.ts'
import { ACTOR } from './notices.ts'

const NOTE: TextPart = { type: 'text', text: '[An image was left out, because the server refused it.]' }
const hashes = new WeakMap<ImagePart, string>()

export function refusesImage(thrown: unknown, { messages }: ModelRequest): boolean {
  const isRefusal = [400, 415, 422].includes(Number(asRecord(thrown).status)) && /image/i.test(messageOf(thrown))
  return isRefusal && messages.some(hasImage)
}

/** The server does not say which image it means. Those from before its last reply have passed, so they come last. */
export function recordRefusal(session: Session, { connection, model, messages }: ModelRequest): void {
  const fresh = imagesIn(sinceLastReply(messages))
  const data = { connection, model, hashes: (fresh.length > 0 ? fresh : imagesIn(messages)).map(hashOf) }
  if (!session.closed) session.append({ type: 'images.refused', actor: ACTOR, data })
}

/** An image is in the log for good, so one that was refused would otherwise fail every later request. */
export function withoutRefusedImages(request: ModelRequest, session: Session | undefined): ModelRequest {
  if (!session || !request.messages.some(hasImage)) return request
  const refused = [...session.events({ types: ['images.refused'] })]
    .filter(({ data }) => data.connection === request.connection && data.model === request.model)
    .flatMap(({ data }) => data.hashes)
  if (refused.length === 0) return request
  const isRefused = (part: Part): boolean => part.type === 'image' && refused.includes(hashOf(part))
  const messages = request.messages.map(message => {
    if (!message.content.some(isRefused)) return message
    return { ...message, content: message.content.map(part => (isRefused(part) ? NOTE : part)) } as Message
  })
  return { ...request, messages }
}

function hasImage({ content }: Message): boolean {
  return content.some(part => part.type === 'image')
}

function imagesIn(messages: readonly Message[]): ImagePart[] {
  return messages.flatMap(({ content }) => content.filter(part => part.type === 'image'))
}

function hashOf(image: ImagePart): string {
  const hash = hashes.get(image) ?? createHash('sha256').update(image.data).digest('hex')
  hashes.set(image, hash)
  return hash
}
