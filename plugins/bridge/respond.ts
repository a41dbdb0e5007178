import type { ServerResponse } from 'node:http'
import { callsOf, textOf } from '../../kit/content.ts'
import type { Ask, ModelRequest, Models, Reply } from '../models/api.ts'
import { conversationOf } from './conversation.ts'
import { ApiError, toApiError } from './errors.ts'
import type { Metrics } from './metrics.ts'
import { type Emit, Output } from './output.ts'
import type { ReasoningSeal } from './reasoning.ts'
import { EFFORTS, parseRequest, type ResponsesRequest } from './request.ts'
import { Toolbox } from './toolbox.ts'

/** Codex takes a silent stream for a dead one, and a model may think for minutes. A comment would not count. */
const HEARTBEAT_MS = 10_000

interface Dependencies {
  models: Models
  connection: string
  metrics: Metrics
  seal: ReasoningSeal
}

interface Exchange {
  body: unknown
  strictTools: boolean
  response: ServerResponse
}

/** Answers one `POST /v1/responses`. Returns the response, unless it was streamed. */
export async function respond(
  deps: Dependencies,
  { body, strictTools, response }: Exchange,
): Promise<object | undefined> {
  const wanted = parseRequest(body)
  const toolbox = new Toolbox(wanted.tool_choice === 'none' ? [] : wanted.tools)
  const request = { ...modelRequest(deps, wanted), tools: toolbox.schemas, strictTools }
  const output = new Output(request.model, wanted.stream ? openStream(response) : () => {})
  const client = new AbortController()
  response.on('close', () => response.writableEnded || client.abort())
  const ask: Ask = {
    purpose: 'bridge',
    request,
    signal: client.signal,
    onDelta(delta) {
      if (delta.type === 'discard') output.discardText()
      else if (delta.type === 'text') output.addText(delta.text)
    },
  }
  deps.metrics.count(ask)
  output.announce('response.created')
  const heartbeat = setInterval(() => output.announce('response.in_progress'), HEARTBEAT_MS)
  try {
    const whole = deliver(await deps.models.ask(ask), { output, toolbox, seal: deps.seal })
    if (!wanted.stream) return whole
  } catch (error) {
    if (!client.signal.aborted) deps.metrics.counts.failures++
    if (!wanted.stream) throw error
    output.fail(toApiError(error))
  } finally {
    clearInterval(heartbeat)
  }
  response.end()
  return undefined
}

function modelRequest(
  { models, connection, seal }: Dependencies,
  wanted: ResponsesRequest,
): Omit<ModelRequest, 'tools'> {
  const effort = wanted.reasoning?.effort ? EFFORTS[wanted.reasoning.effort] : undefined
  return {
    ...models.resolve({ wanted: { connection, model: wanted.model, effort } }),
    ...conversationOf(wanted, seal),
    maxTokens: wanted.max_output_tokens ?? undefined,
  }
}

function openStream(response: ServerResponse): Emit {
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' })
  let sequence = 0
  return (type, fields) => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, sequence_number: sequence++, ...fields })}\n\n`)
  }
}

function deliver(reply: Reply, to: { output: Output; toolbox: Toolbox; seal: ReasoningSeal }): object {
  const { output, toolbox, seal } = to
  const text = textOf(reply.content)
  const isWhole = reply.finish === 'stop'
  // A client starts each call as it arrives, even in a response that then proves incomplete.
  const calls = isWhole ? callsOf(reply.content) : []
  if (calls.some(call => call.cut)) throw new ApiError(502, 'server_error', 'The model broke off in a tool call.')
  if (isWhole && calls.length === 0 && !text.trim()) {
    throw new ApiError(502, 'server_error', 'The model gave no answer and no tool call.')
  }
  if (text) output.endText(text)
  const hidden = reply.content.filter(({ type }) => type === 'reasoning' || type === 'opaque')
  if (calls.length > 0 && hidden.length > 0) {
    output.addItem({ type: 'reasoning', summary: [], encrypted_content: seal.close(hidden) })
  }
  for (const call of calls) output.addItem(toolbox.itemFor(call))
  return output.finish(isWhole ? 'completed' : 'incomplete', reply.usage)
}
