import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text as readBody } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

const USAGE = { input_tokens: 10, cache_read_input_tokens: 70, cache_creation_input_tokens: 20, output_tokens: 1 }

/** Like the real API's, a signature holds only while all that came before its block is unchanged. */
function signatureAt({ system, tools, messages }, index: number) {
  const text = JSON.stringify([system, tools, messages.slice(0, index)], (key, value) =>
    key === 'cache_control' ? undefined : value,
  )
  return createHash('sha256').update(text).digest('hex')
}

/** Why the Messages API would answer 400. */
function faultIn(request, headers) {
  const { messages, max_tokens, thinking, tools = [] } = request
  if (!headers['anthropic-version'] || !(max_tokens > 0)) return 'anthropic-version and max_tokens are required'
  if (thinking?.type === 'enabled' && !(thinking.budget_tokens >= 1024 && thinking.budget_tokens < max_tokens))
    return 'bad budget_tokens'
  const refused = { 'claude-opus-5-5': /disabled|enabled|between/, 'claude-sonnet-5-5': /disabled|enabled/ }[
    request.model
  ]
  if (refused?.test(thinking?.type)) return `"thinking.type.${thinking.type}" is not supported for this model.`
  if (request.model.includes('haiku') && max_tokens > 64_000) return `max_tokens: ${max_tokens} > 64000`
  if (JSON.stringify(request).split('"cache_control"').length > 5) return 'at most 4 blocks may have cache_control'
  if (tools.some(tool => tool.input_schema?.type !== 'object')) return 'input_schema must be of type object'
  if (messages.at(-1)?.role !== 'user') return 'the last message must be from the user'
  const ids = messages.flatMap(({ content }) => content.filter(({ type }) => type === 'tool_use').map(({ id }) => id))
  if (new Set(ids).size < ids.length || ids.some(id => !/^[\w-]+$/.test(id))) return 'bad or repeated tool_use id'
  return messages.map((_, index) => faultInMessage(request, index)).find(Boolean)
}

function faultInMessage(request, index: number) {
  const { role, content } = request.messages[index]
  if (role !== (index % 2 ? 'assistant' : 'user') || content.length === 0) return 'roles must alternate, with content'
  const asked = request.messages[index - 1]?.content.filter(({ type }) => type === 'tool_use').map(({ id }) => id) ?? []
  const opening = content.slice(0, asked.length).map(block => block.tool_use_id)
  const results = content.filter(({ type }) => type === 'tool_result')
  if (String(opening) !== String(asked) || results.length !== asked.length) return 'tool_result blocks must come first'
  for (const block of content) {
    if (block.type === 'text' && !block.text.trim()) return 'text must not be blank'
    if (block.type === 'tool_use' && typeof block.input !== 'object') return 'input must be an object'
    if (block.type.endsWith('thinking') && (block.signature ?? block.data) !== signatureAt(request, index)) {
      return 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.'
    }
  }
}

function eventsOf(reply, request, index: number) {
  const { thinking, redacted, text, calls = [], stop = calls.length > 0 ? 'tool_use' : 'end_turn', end } = reply
  const signature = signatureAt(request, request.messages.length)
  const json = partial_json => ({ type: 'input_json_delta', partial_json })
  const blocks = [
    thinking !== undefined && [
      { type: 'thinking', thinking: '', signature: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ],
    redacted && [{ type: 'redacted_thinking', data: signature }],
    text && [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ],
    ...calls.map(({ name, arguments: args }, at) => {
      const whole = typeof args === 'string' ? args : JSON.stringify(args)
      return [
        { type: 'tool_use', id: `toolu_${index}_${at}`, name, input: {} },
        json(whole.slice(0, 4)),
        json(whole.slice(4)),
      ]
    }),
  ].filter(Boolean)
  const ending = {
    whole: [
      { type: 'message_delta', delta: { stop_reason: stop }, usage: { output_tokens: 5, input_tokens: null } },
      { type: 'message_stop' },
    ],
    overloaded: [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }],
    cut: [],
  }[end ?? 'whole']
  return [
    { type: 'message_start', message: { id: `msg_${index}`, role: 'assistant', content: [], usage: USAGE } },
    { type: 'ping' },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map(delta => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    ...ending,
  ]
}

/** A Messages server on loopback that refuses what Anthropic's would. The script has one reply for each request. */
export async function startAnthropic(script: object[]) {
  const [requests, headers, rejections] = [[], [], []]
  const server = createServer(async (incoming, response) => {
    const refuse = ({ status, message, headers = {} }) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } }))
    headers.push(incoming.headers)
    if (incoming.url.startsWith('/v1/models')) {
      return response.end(JSON.stringify({ data: [{ id: 'claude-sonnet-5', max_input_tokens: 1_000_000 }] }))
    }
    if (incoming.url !== '/v1/messages') return refuse({ status: 404, message: 'Not found' })
    const request = JSON.parse(await readBody(incoming))
    const index = requests.push(request) - 1
    const reply = script[index]
    const fault = faultIn(request, incoming.headers) ?? (reply ? undefined : 'the script has no more replies')
    if (fault) rejections.push(fault)
    if (fault || reply.error) return refuse(fault ? { status: 400, message: fault } : reply.error)
    const events = eventsOf(reply, request, index).map(
      event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
    )
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    await reply.queued?.(() => response.write('event: ping\ndata: {"type":"ping"}\n\n'))
    response.end(events.join(''))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}`, requests, headers, rejections }
}
