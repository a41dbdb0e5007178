import { once } from 'node:events'
import { createServer } from 'node:http'
import { text as readBody } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

const USAGE = {
  input_tokens: 100,
  input_tokens_details: { cached_tokens: 60 },
  output_tokens: 10,
  output_tokens_details: { reasoning_tokens: 4 },
  total_tokens: 110,
}
const EFFORTS = [
  [/^gpt-4/, []],
  [/^gpt-5$/, ['minimal', 'low', 'medium', 'high']],
  [/^gpt-5\.4/, ['none', 'low', 'medium', 'high', 'xhigh']],
  [/astra/, ['low', 'medium', 'high', 'xhigh', 'max']],
  [/./, ['none', 'low', 'medium', 'high', 'xhigh', 'max']],
] as const

/** Why OpenAI would answer 400, or would keep the conversation. */
function faultIn(request) {
  const { model, input, reasoning, tools = [] } = request
  const [, efforts] = EFFORTS.find(([models]) => models.test(model))
  if (request.store !== false || request.previous_response_id) return 'this server stores nothing'
  if (reasoning?.effort && !efforts.includes(reasoning.effort)) return `Unsupported value for 'reasoning.effort'`
  if (efforts.length === 0 && request.include) return 'Encrypted content is not supported with this model.'
  if (request.max_output_tokens < 16 || 'max_tokens' in request) return 'bad limit on the output'
  if (tools.some(tool => !tool.name || tool.strict !== false)) return 'a tool must be flat, and is strict by default'
  return input.map((item, at) => faultInItem(item, input.slice(at + 1), model)).find(Boolean)
}

function faultInItem(item, later, model: string) {
  if (item.type === 'reasoning') {
    if (!item.encrypted_content) return `Item with id '${item.id}' not found. Items are not persisted.`
    if (!item.encrypted_content.startsWith(model)) return 'The encrypted content of an item could not be verified.'
    if (!item.summary || later[0]?.role === 'user') return "A 'reasoning' item lacks its required following item."
  } else if (item.type === 'function_call') {
    if (item.call_id.length > 64) return 'call_id is too long'
    if (!later.some(({ call_id }) => call_id === item.call_id)) return 'No tool output found for function call'
  } else if (item.type === 'message') {
    const allowed = item.role === 'assistant' ? /^output_text$/ : /^input_(text|image)$/
    if (!item.content.every(({ type }) => allowed.test(type))) return 'bad type of content'
  }
}

function eventsOf({ reasoning, text, phase, calls = [], more = [], incomplete }, request, index: number) {
  const encrypted = request.include?.includes('reasoning.encrypted_content') && `${request.model}:${index}`
  const items = [
    reasoning && [
      'reasoning_summary_text',
      reasoning,
      { type: 'reasoning', summary: [{ type: 'summary_text', text: reasoning }], encrypted_content: encrypted || null },
    ],
    text && [
      'output_text',
      text,
      { type: 'message', phase, content: [{ type: 'output_text', text, annotations: [] }] },
    ],
    ...calls.map(({ name, arguments: args }, at) => [
      'function_call_arguments',
      JSON.stringify(args),
      { type: 'function_call', call_id: `call_${index}_${at}`, name, arguments: JSON.stringify(args) },
    ]),
  ].filter(Boolean)
  const output = items.map(([, , item], at) => ({ id: `item_${index}_${at}`, ...item }))
  const status = incomplete ? 'incomplete' : 'completed'
  const response = { status, output: [...output, ...more], usage: USAGE, incomplete_details: { reason: incomplete } }
  return [
    { type: 'response.created', response: { status: 'in_progress', error: null } },
    ...items.flatMap(([kind, delta], output_index) => {
      const item = output[output_index]
      return [
        { type: 'response.output_item.added', output_index, item: { id: item.id, type: item.type } },
        { type: `response.${kind}.delta`, output_index, item_id: item.id, delta },
        { type: 'response.output_item.done', output_index, item },
      ]
    }),
    { type: `response.${status}`, response },
  ]
}

/** A Responses server on loopback that refuses what OpenAI's would. Each request that it takes uses one reply. */
export async function startResponses(script: object[]) {
  const [requests, bodies, rejections, replies] = [[], [], [], [...script]]
  const server = createServer(async (incoming, response) => {
    const refuse = ({ status, ...error }) => response.writeHead(status).end(JSON.stringify({ error }))
    if (incoming.url !== '/v1/responses') return refuse({ status: 404, message: 'Not found' })
    bodies.push(await readBody(incoming))
    const request = JSON.parse(bodies.at(-1))
    const index = requests.push(request) - 1
    const fault = faultIn(request) ?? (replies.length > 0 ? undefined : 'the script has no more replies')
    if (fault) return rejections.push(fault) && refuse({ status: 400, message: fault })
    const reply = replies.shift()
    if (reply.error) return refuse(reply.error)
    const events = reply.events ?? eventsOf(reply, request, index)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.write(events.map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
    if (reply.end !== 'stall') response.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, bodies, rejections }
}
