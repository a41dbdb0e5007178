import type { Message, ModelInfo, ModelRequest, Part, TextPart } from './api.ts'

const IMAGE_NOTE: TextPart = { type: 'text', text: '[An image was left out, because this model cannot see images.]' }

/** Each message's latest view. A view keeps its identity, so that adapters can cache what they derive from it. */
const views = new WeakMap<Message, { key: string; view: Message }>()

/** The request as this model may see it: without other providers' opaque parts, and images only if it takes them. */
export function viewFor(request: ModelRequest, { images = false }: ModelInfo): ModelRequest {
  const key = `${images} ${request.connection}`
  const adapt = (part: Part): Part[] => {
    if (part.type === 'opaque' && part.connection !== request.connection) return []
    return [part.type === 'image' && !images ? IMAGE_NOTE : part]
  }
  const messages = request.messages.map(message => {
    if (!message.content.some(part => part.type === 'image' || part.type === 'opaque')) return message
    const known = views.get(message)
    if (known?.key === key) return known.view
    const view = { ...message, content: message.content.flatMap(adapt) } as Message
    views.set(message, { key, view })
    return view
  })
  return { ...request, messages }
}
