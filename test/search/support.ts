import { request as forward } from 'node:http'
import { text as readBody } from 'node:stream/consumers'
import { serve } from '../support/loopback.ts'
import { startModel } from '../support/project.ts'

export const searches = (...all: object[]) => ({ calls: all.map(args => ({ name: 'web_search', arguments: args })) })

export const outputsOf = model =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => String(content))

export const found = (results: object[]) => ({
  type: 'web_search_tool_result',
  tool_use_id: 'srvtoolu_1',
  content: results.map(result => ({ type: 'web_search_result', encrypted_content: 'xyz', ...result })),
})

const url = 'https://docs.test/guide'
export const TRIED = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'q' } }
export const GUIDE = {
  blocks: [
    TRIED,
    found([{ url, title: 'Guide', page_age: 'May 1' }]),
    {
      type: 'text',
      text: 'MY OWN WORDS',
      citations: [{ type: 'web_search_result_location', url, cited_text: 'Quoted.' }],
    },
  ],
}

/** A block's start and deltas, as the Messages API streams them. */
function piecesOf({ text, citations = [], input, ...block }) {
  if (input)
    return [
      { ...block, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]
  if (!text) return [block]
  return [
    { ...block, text: '' },
    ...citations.map(citation => ({ type: 'citations_delta', citation })),
    { type: 'text_delta', text },
  ]
}

function eventsOf({ blocks, stop = 'end_turn' }) {
  const server_tool_use = { web_search_requests: blocks.filter(({ content }) => Array.isArray(content)).length }
  return [
    { type: 'message_start', message: { usage: { input_tokens: 10, output_tokens: 1 } } },
    ...blocks
      .map(piecesOf)
      .flatMap(([content_block, ...deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map(delta => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
    {
      type: 'message_delta',
      delta: { stop_reason: stop },
      usage: { input_tokens: 1000, output_tokens: 20, server_tool_use },
    },
    { type: 'message_stop' },
  ]
}

/** One host for both protocols, as DeepSeek has. `replies` answer Messages requests in turn, and `{}` never ends. */
export async function startGateway(script, replies) {
  const model = await startModel(script)
  const searches = []
  const port = await serve(async (incoming, response) => {
    const { url: path, method, headers } = incoming
    if (!path.endsWith('/v1/messages')) {
      const relay = answer => answer.pipe(response.writeHead(answer.statusCode, answer.headers))
      return void incoming.pipe(forward(model.url + path, { method, headers }, relay))
    }
    const search = { path, headers, body: JSON.parse(await readBody(incoming)), isClosed: false }
    response.on('close', () => Object.assign(search, { isClosed: true }))
    const reply = replies[searches.push(search) - 1]
    if (reply.status) return void response.writeHead(reply.status).end('{"error":{"message":"Not found"}}')
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
    if (reply.blocks)
      response.end(
        eventsOf(reply)
          .map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
          .join(''),
      )
  })
  const url = `http://127.0.0.1:${port}`
  return { url, model, searches, env: { DEEPSEEK_BASE_URL: `${url}/ds/v1` } }
}
