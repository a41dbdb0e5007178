import { expect, test } from 'vitest'
import { fetchModels } from '../../plugins/models/catalog.ts'
import { chunk, service, sse } from '../models/support.ts'
import { FILLER, nested, writeForEver } from '../support/endless.ts'
import { serve } from '../support/loopback.ts'
import { project } from '../support/project.ts'

const TOO_LONG = 'the reply is over 8 million characters long'
const TOO_MANY = 'the reply has over 1000 tool calls'
const TOO_DEEP = 'the reply is nested over 200 levels deep'

const delta = (fields: object) => sse(chunk(fields))
const fragment = (index: number, text: string) =>
  delta({ tool_calls: [{ index, function: { name: 'read', arguments: text } }] })
const event = (type: string, fields: object) => `event: ${type}\n${sse({ type, ...fields })}`
const block = (type: string, index = 0) => event('content_block_start', { index, content_block: { type } })
const piece = (delta: object) => event('content_block_delta', { index: 0, delta })

async function endless(head: string, next: (index: number) => string, status = 200) {
  const server = { requests: 0, baseUrl: '' }
  const port = await serve((request, response) => {
    server.requests++
    request.resume()
    writeForEver(response.writeHead(status), head, next)
  })
  return Object.assign(server, { baseUrl: `http://127.0.0.1:${port}` })
}

test.each([
  ['chat', 'text', '', () => delta({ content: FILLER }), TOO_LONG],
  ['chat', 'markup', delta({ content: '<｜DSML｜tool_calls>' }), () => delta({ content: FILLER }), TOO_LONG],
  ['chat', 'reasoning', '', () => delta({ reasoning_content: FILLER }), TOO_LONG],
  ['chat', 'reasoning details', '', () => delta({ reasoning_details: [{ data: FILLER }] }), TOO_LONG],
  ['chat', 'arguments', '', () => fragment(0, FILLER), TOO_LONG],
  ['chat', 'calls', '', index => fragment(index, '{}'), TOO_MANY],
  ['chat', 'line', 'data: ', () => FILLER, 'the server sent a line of over 16 MB'],
  ['chat', 'nesting', '', () => sse(`{"a":${nested(20_000)}}`), TOO_DEEP],
  ['anthropic', 'text', block('text'), () => piece({ type: 'text_delta', text: FILLER }), TOO_LONG],
  ['anthropic', 'signature', block('thinking'), () => piece({ type: 'signature_delta', signature: FILLER }), TOO_LONG],
  [
    'anthropic',
    'arguments',
    block('tool_use'),
    () => piece({ type: 'input_json_delta', partial_json: FILLER }),
    TOO_LONG,
  ],
  ['anthropic', 'calls', '', index => block('tool_use', index), TOO_MANY],
  ['anthropic', 'event', '', () => `data: ${FILLER}\n`, 'the server sent an event of over 16 MB'],
  ['anthropic', 'nesting', '', () => `event: message_start\n${sse(`{"a":${nested(20_000)}}`)}`, TOO_DEEP],
])('%s: endless %s fails once, and is not asked for again', async (adapter, _, head, next, message) => {
  const server = await endless(head, next)
  const { ask } = await service([], { local: { ...(adapter === 'anthropic' && { adapter }), baseUrl: server.baseUrl } })
  await expect(ask()).rejects.toThrow(`The request to local failed (${message}`)
  expect(server.requests).toBe(1)
})

test.each([[{}], [{ adapter: 'anthropic' }]])('the body of an error is bounded: %j', async local => {
  const { baseUrl } = await endless('', () => `${FILLER}\n\n`, 400)
  const { ask } = await service([], { local: { ...local, baseUrl } })
  await expect(ask()).rejects.toThrow(/HTTP 400: .*the server sent a body of over 16 MB/)
})

test('a list of models is bounded', async () => {
  const { baseUrl } = await endless('[', () => `"${FILLER}",\n\n`)
  await expect(fetchModels({ baseUrl })).rejects.toThrow(`${baseUrl}/models: the server sent a body of over 16 MB`)
})

test.each([
  [
    'streams',
    `for (;;) { if (signal.aborted) throw signal.reason; onDelta({ type: 'reasoning', text: 'x'.repeat(1e6) }) }`,
    TOO_LONG,
  ],
  ['returns', `return { content: Array(1001).fill({ type: 'call', id: '', name: 'a', arguments: '{}' }) }`, TOO_MANY],
])("a plugin's adapter that %s too much ends exec with its result", async (_, body, message) => {
  const p = project()
  const source = `export default { needs: ['models'], setup({ models }) {
    models.addAdapter({ name: 'own', async ask({ signal, onDelta }) { ${body} } }) } }`
  const connection = p.patch([{ id: 'models', config: { connections: { own: { adapter: 'own' } } } }])
  const run = await p.turn([], [...p.plugin('own', source), ...connection, '--model', 'own/m'])
  expect([run.code, run.result.type, run.result.error]).toEqual([
    1,
    'result',
    `The request to own failed (${message}).`,
  ])
})
