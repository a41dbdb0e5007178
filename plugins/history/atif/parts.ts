import { callsOf } from '../../../kit/content.ts'
import { isRecord } from '../../../lib/records.ts'
import type { CallPart, Message, Part, Usage } from '../../models/api.ts'
import type { Metrics, Result, ToolCall } from './format.ts'

/** ATIF can only point at an image's file, and an export is one document, so a note takes an image's place. */
export function textWithNotes(content: readonly Part[]): string {
  const pieces = content.flatMap(part => {
    if (part.type === 'image') return `[An image: ${part.mediaType}, ${Buffer.byteLength(part.data, 'base64')} bytes]`
    return part.type === 'text' ? part.text : []
  })
  return pieces.join('\n')
}

export function toolCall({ id, name, arguments: written }: CallPart): ToolCall {
  const call = { tool_call_id: id, function_name: name }
  try {
    const parsed: unknown = JSON.parse(written)
    if (isRecord(parsed)) return { ...call, arguments: parsed }
  } catch {
    // Kept as text, below.
  }
  return { ...call, arguments: {}, extra: { raw_arguments: written } }
}

export function carriedMessage(message: Message): Result {
  const calls = callsOf(message.content).map(toolCall)
  return {
    content: textWithNotes(message.content),
    extra: {
      role: message.role,
      ...(message.role === 'tool' && { tool_call_id: message.callId }),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  }
}

export function metrics(usage: Usage): Metrics {
  return {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    cached_tokens: usage.cachedTokens,
    cost_usd: usage.cost ?? undefined,
    extra: { reasoning_tokens: usage.reasoningTokens },
  }
}
