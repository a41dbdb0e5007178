import type { ChatMessage, ChatRequest } from './chat-request.ts'
import { faultForModel } from './strict-models.ts'

/** Why DeepSeek, read at its strictest, or the model's own provider would answer 400. Undefined for a request that it would take. */
export function faultIn(request: ChatRequest): string | undefined {
  if (!Array.isArray(request.messages) || request.messages.length === 0) return 'messages must not be empty'
  if (request.stream_options && !request.stream) return 'stream_options should be set along with stream = true'
  if (request.n !== undefined && request.n !== 1) return 'n must be 1'
  if (isThinking(request) && request.tool_choice && !['auto', 'none'].includes(String(request.tool_choice))) {
    return 'thinking mode does not support this tool_choice'
  }
  return faultInTools(request) ?? faultInMessages(request) ?? faultForModel(request)
}

function isThinking(request: ChatRequest): boolean {
  if (!request.model.includes('deepseek')) return false
  return request.thinking ? request.thinking.type === 'enabled' : request.reasoning_effort !== 'none'
}

function faultInTools({ tools }: ChatRequest): string | undefined {
  if (tools?.length === 0) return 'tools must not be an empty list'
  const names = new Set<string>()
  for (const { function: tool } of tools ?? []) {
    if (!/^[\w-]{1,128}$/.test(tool.name) || names.has(tool.name)) return `invalid or repeated tool name: ${tool.name}`
    if (tool.parameters?.type !== 'object') return `the schema of ${tool.name} must be of type "object"`
    if (tool.strict !== tools?.[0]?.function.strict) return 'strict must be set on every function or on none'
    if (tool.strict && !isStrictSchema(tool.parameters, true)) return `the schema of ${tool.name} is not strict`
    names.add(tool.name)
  }
  return undefined
}

interface SchemaNode {
  type?: unknown
  anyOf?: SchemaNode[]
  items?: SchemaNode
  properties?: Record<string, SchemaNode>
  required?: string[]
  additionalProperties?: unknown
}

function isStrictSchema(node: SchemaNode, isRoot = false): boolean {
  if (['minLength', 'maxLength', 'minItems', 'maxItems', '$defs'].some(keyword => keyword in node)) return false
  if (node.anyOf) return node.anyOf.every(form => form.type && isStrictSchema(form))
  if (node.type === 'array') return isStrictSchema(node.items ?? {})
  if (node.type !== 'object') return Boolean(node.type) || '$ref' in node
  const properties = Object.entries(node.properties ?? {})
  const isClosed = node.additionalProperties === false && (isRoot || properties.length > 0)
  return isClosed && properties.every(([name, property]) => node.required?.includes(name) && isStrictSchema(property))
}

function faultInMessages(request: ChatRequest): string | undefined {
  const unanswered = new Set<string>()
  for (const message of request.messages) {
    if (message.role === 'tool') {
      if (!unanswered.delete(message.tool_call_id ?? '')) return 'a tool message must answer a preceding tool call'
      continue
    }
    if (unanswered.size > 0) break
    if (!['system', 'user', 'assistant'].includes(message.role)) return `unknown variant \`${message.role}\``
    const fault = message.role === 'assistant' ? faultInAssistant(message, request) : undefined
    if (fault) return fault
    for (const { id } of message.tool_calls ?? []) unanswered.add(id)
  }
  return unanswered.size > 0 ? 'each tool call must be followed by one tool message' : undefined
}

function faultInAssistant(message: ChatMessage, request: ChatRequest): string | undefined {
  const calls = message.tool_calls
  if (calls?.length === 0) return 'tool_calls must not be an empty list'
  if (!calls && message.content == null) return 'an assistant message needs content or tool_calls'
  if (calls?.some(call => !call.id || !call.function.name)) return 'a tool call needs an id and a name'
  if (calls && new Set(calls.map(call => call.id)).size < calls.length) return 'duplicate tool call id'
  if (request.tools && isThinking(request) && typeof message.reasoning_content !== 'string') {
    return 'The `reasoning_content` in the thinking mode must be passed back to the API.'
  }
  return undefined
}
