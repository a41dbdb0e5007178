// What the servers of particular models refuse over Chat Completions, by each provider's docs and its users' reports.
import type { ChatRequest } from './chat-request.ts'

type Rule = (request: ChatRequest) => string | false | undefined

const RULES: [models: RegExp, rule: Rule][] = [
  [/^gpt-(5\.[6-9]|[6-9])/, toolsNeedResponses],
  [/^(gpt-[5-9]|o\d)/, request => 'max_tokens' in request && "Use 'max_completion_tokens' instead of 'max_tokens'."],
  [/^(mistral|magistral|devstral|codestral)-/, mistral],
  [/^kimi-/, kimi],
  [/^gemini-[3-9]/, gemini],
]

export function faultForModel(request: ChatRequest): string | undefined {
  return RULES.map(([models, rule]) => models.test(request.model) && rule(request)).find(Boolean) || undefined
}

function toolsNeedResponses({ model, tools, reasoning_effort: effort }: ChatRequest): string | false {
  if (!tools || (effort === 'none' && !model.includes('astra'))) return false
  return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. Use /v1/responses.`
}

function mistral(request: ChatRequest): string | false {
  const { messages, reasoning_effort: effort = 'none' } = request
  if ('stream_options' in request) return 'Extra inputs are not permitted: stream_options'
  if (effort !== 'none' && effort !== 'high') return `reasoning_effort ${effort} is not supported`
  if (messages.some(({ role }, at) => role === 'user' && messages[at - 1]?.role === 'tool')) {
    return "Unexpected role 'user' after role 'tool'"
  }
  const ids = messages.flatMap(({ tool_calls: calls = [] }) => calls.map(({ id }) => id))
  if (ids.some(id => !/^[a-z\d]{9}$/i.test(id))) return 'A tool call id must be 9 letters and digits'
  return silence(request)
}

function kimi(request: ChatRequest): string | false {
  const properties = request.tools?.flatMap(tool => Object.values(tool.function.parameters.properties ?? {})) ?? []
  if (properties.some(({ type, anyOf, $ref }) => !(type || anyOf || $ref))) return 'every property needs a type'
  const lacksReasoning = request.messages.some(message => message.tool_calls && message.reasoning_content === undefined)
  if (lacksReasoning && request.thinking?.type !== 'disabled')
    return 'reasoning_content is missing in a tool call message'
  return silence(request)
}

function gemini({ messages }: ChatRequest): string | false {
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'))
  const isUnsigned = turn.some(({ tool_calls: [first] = [] }) => first && !('extra_content' in first))
  return isUnsigned && 'Function call is missing a thought_signature'
}

function silence({ messages }: ChatRequest): string | false {
  const isSilent = messages.some(({ role, content, tool_calls: calls }) => role === 'assistant' && !content && !calls)
  return isSilent && 'An assistant message must not be empty'
}
