import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readBody } from 'node:stream/consumers'
import type { ChatRequest } from './chat-request.ts'
import { faultIn } from './strict-chat.ts'

export interface ScriptedReply {
  /** A list is sent as one delta each. */
  text?: string | string[]
  reasoning?: string
  /** Arguments given as a string are sent as they are. */
  calls?: { name: string; arguments?: unknown; id?: string }[]
  /** By default `stop` or `tool_calls`. Null sends none. */
  finish?: string | null
  /** In the provider's own field names. */
  usage?: Record<string, unknown>
  /** `cut` closes the stream before it finishes; `stall` leaves it open and silent. */
  end?: 'cut' | 'stall'
  /** Answers with an HTTP error instead. */
  error?: { status: number; message?: string; headers?: Record<string, string> }
}

export interface Exchange {
  request: ChatRequest
  /** The path that it was sent to. */
  path: string
  headers: IncomingHttpHeaders
  /** How many requests came before this one. */
  index: number
  /** For a step that writes its own answer, and so returns nothing. */
  response: ServerResponse
}

export type ScriptStep =
  ScriptedReply | ((exchange: Exchange) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>)

export interface ScriptedModel {
  /** The base URL, for `DEEPSEEK_BASE_URL`. */
  url: string
  requests: ChatRequest[]
  /** Why requests were refused as invalid. */
  rejections: string[]
  close(): Promise<void>
}

export function says(text: string): ScriptedReply {
  return { text }
}

export function calls(name: string, args: unknown = {}): ScriptedReply {
  return { calls: [{ name, arguments: args }] }
}

/**
 * A Chat Completions server on loopback that refuses what DeepSeek would refuse. A list gives one step for each
 * request; a single step answers them all.
 */
export async function scriptedModel(script: ScriptStep | ScriptStep[]): Promise<ScriptedModel> {
  const requests: ChatRequest[] = []
  const rejections: string[] = []

  async function replyTo(exchange: Exchange): Promise<ScriptedReply | undefined> {
    const step = Array.isArray(script) ? script[exchange.index] : script
    const fault = faultIn(exchange.request) ?? (step ? undefined : 'the script has no more replies')
    if (!fault) return typeof step === 'function' ? step(exchange) : step
    rejections.push(fault)
    return { error: { status: 400, message: fault } }
  }

  const server = createServer(async (incoming, response) => {
    try {
      if (!incoming.url?.endsWith('/chat/completions')) return send(response, { error: { status: 404 } }, 0)
      const request = JSON.parse(await readBody(incoming)) as ChatRequest
      const index = requests.push(request) - 1
      const reply = await replyTo({ request, path: incoming.url, headers: incoming.headers, index, response })
      if (reply) send(response, reply, index)
    } catch (error) {
      rejections.push(String(error))
      if (!response.headersSent) send(response, { error: { status: 400, message: String(error) } }, 0)
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = async (): Promise<void> => {
    server.closeAllConnections()
    await new Promise(resolve => server.close(resolve))
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, rejections, close }
}

const USAGE = { prompt_tokens: 100, prompt_cache_hit_tokens: 60, prompt_cache_miss_tokens: 40, completion_tokens: 10 }

function send(response: ServerResponse, reply: ScriptedReply, index: number): void {
  if (reply.error) {
    const { status, message = `Scripted error ${status}`, headers } = reply.error
    response.writeHead(status, { 'content-type': 'application/json', ...headers })
    response.end(JSON.stringify({ error: { message, type: 'invalid_request_error' } }))
    return
  }
  const chunk = (delta: object, finish: string | null = null, usage?: object): string => {
    const choices = [{ index: 0, delta, finish_reason: finish }]
    return `data: ${JSON.stringify({ id: `reply-${index}`, object: 'chat.completion.chunk', choices, usage })}\n\n`
  }
  const body = deltasOf(reply, index).map(delta => chunk(delta))
  const { finish = reply.calls ? 'tool_calls' : 'stop', usage = USAGE } = reply
  if (!reply.end) body.push(chunk({}, finish, usage), 'data: [DONE]\n\n')
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.write(body.join(''))
  if (reply.end !== 'stall') response.end()
}

function deltasOf({ reasoning, text = [], calls = [] }: ScriptedReply, replyIndex: number): object[] {
  const callDeltas = calls.flatMap(({ name, arguments: args = {}, id }, index) => [
    { index, id: id ?? `call_${replyIndex}_${index}`, type: 'function', function: { name, arguments: '' } },
    { index, function: { arguments: typeof args === 'string' ? args : JSON.stringify(args) } },
  ])
  return [
    { role: 'assistant' },
    ...(reasoning === undefined ? [] : [{ reasoning_content: '' }, { reasoning_content: reasoning }]),
    ...[text].flat().map(content => ({ content })),
    ...callDeltas.map(call => ({ tool_calls: [call] })),
  ]
}
