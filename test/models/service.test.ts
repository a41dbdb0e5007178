import { expect, test } from 'vitest'
import { callsOf, textOf } from '../../kit/content.ts'
import { calls, says } from '../support/project.ts'
import { chunk, raw, service, sse, user } from './support.ts'

const refuses = (status: number, message: string, headers = {}) => ({ error: { status, message, headers } })

test.each([
  [refuses(401, 'Bad key'), 'MODEL_KEY'],
  [refuses(402, 'Insufficient Balance'), 'MODEL_QUOTA'],
  [raw('{"error":{"message":"No.","code":"insufficient_quota"}}', 429), 'MODEL_QUOTA'],
  [refuses(429, 'Slow down', { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }), 'MODEL_RATE_LIMIT'],
  [refuses(400, 'Model Not Exist'), 'MODEL_UNKNOWN'],
  [raw('<html>Moved</html>', 301), 'MODEL_UNKNOWN'],
  [refuses(400, "This model's maximum context length is 1048565 tokens."), 'MODEL_OVERFLOW'],
  [refuses(500, 'the request exceeds the available context size'), 'MODEL_OVERFLOW'],
  [raw('[{"error":{"message":"The input token count (9) exceeds the maximum"}}]', 400), 'MODEL_OVERFLOW'],
  [raw(sse({ error: 'Trying to keep the first 9 tokens' })), 'MODEL_OVERFLOW'],
  [raw(sse({ error: { code: 403, message: 'Flagged' } })), 'MODEL_FAILED'],
  [raw('<html>Welcome</html>'), 'MODEL_FAILED'],
])('refusal %# fails at once, with its own code', async (step, code) => {
  const { ask, server, events } = await service([step])
  await expect(ask()).rejects.toMatchObject({ code })
  expect([server.requests.length, events.length]).toEqual([1, 0])
})

test('passing failures are announced and retried, and what they streamed is discarded and metered', async () => {
  const reset = ({ response }) => void response.write(sse(chunk({ content: 'B' })), () => response.destroy())
  const { ask, notices, deltas, events } = await service(
    [
      refuses(429, 'Busy', { 'retry-after': '0.2' }),
      raw(sse(chunk({ content: 'A' }), { error: { message: 'Upstream died' } })),
      reset,
      says(''),
      raw('', 204),
      says('Done'),
    ],
    { retries: 5 },
  )
  expect(textOf((await ask()).content)).toBe('Done')
  expect(notices[0]).toBe('The request to local failed (HTTP 429: Busy). Retrying in 0.2 s (1 of 5).')
  expect(notices.slice(1).join('\n')).toMatch(/Upstream died.*\n.*cut off.*\n.*empty.*\n.*empty.*5 of 5/)
  expect(deltas.map(delta => delta.text ?? '|').join('')).toBe('A|B||Done')
  expect(events.map(event => event.data.estimated)).toEqual([true, true, undefined, undefined])
})

test('a reply is taken from plain JSON, or from a response left open after [DONE]', async () => {
  const json = JSON.stringify({ choices: [{ message: { content: 'One' }, finish_reason: 'stop' }] }, null, 2)
  const leftOpen = ({ response }) => void response.write(sse(chunk({ content: 'Two' }, 'stop'), '[DONE]'))
  const { ask } = await service([raw(json), leftOpen], { retries: 0 })
  expect([textOf((await ask()).content), textOf((await ask()).content)]).toEqual(['One', 'Two'])
})

test('requests share one socket, and a connection with no key sends none', async () => {
  const sockets = new Set()
  const { ask } = await service(({ response, headers }) => {
    sockets.add(response.socket)
    return says(headers.authorization ?? 'none')
  })
  for (let step = 0; step < 3; step++) expect(textOf((await ask()).content)).toBe('none')
  expect(sockets.size).toBe(1)
})

test('usage is priced, estimated when absent, and of unknown cost without a price', async () => {
  const models = { m: { price: { input: 1000, cachedInput: 100, output: 2000 } } }
  const { ask, events } = await service([says('Hi'), { text: 'x'.repeat(350), usage: {} }], { local: { models } })
  const usage = { inputTokens: 100, cachedTokens: 60, outputTokens: 10, reasoningTokens: 0, cost: 0.066 }
  expect((await ask({}, { purpose: 'summary' })).usage).toEqual(usage)
  expect(events[0].data).toEqual({ purpose: 'summary', connection: 'local', model: 'm', usage })
  const unpriced = await ask({ model: 'other', system: '', tools: [], messages: [user('x'.repeat(3500))] })
  expect(unpriced.usage).toMatchObject({ inputTokens: 1001, outputTokens: 100, cost: null })
})

test('reasoning alone answers a turn, and nothing else', async () => {
  const { ask } = await service({ reasoning: 'It is 4.' })
  expect(textOf((await ask()).content)).toBe('It is 4.')
  expect(textOf((await ask({}, { purpose: 'summary' })).content)).toBe('')
})

test('only arguments that stop short are marked cut', async () => {
  const given = ['{"a":"b\\"}', '{"a":[1]', "{'a':1}", '', '{}', '']
  const { ask } = await service([{ calls: given.map(text => calls('read', text).calls[0]), finish: 'length' }])
  const settled = callsOf((await ask()).content)
  expect(settled.map(call => call.cut ?? false)).toEqual([true, true, false, false, false, true])
  expect(settled[3].arguments).toBe('{}')
})

test('signatures go back to the connection that made them, and to no other', async () => {
  const extra_content = { google: { thought_signature: 'sig' } }
  const detail = fields => chunk({ reasoning: fields.text, reasoning_details: [{ type: 'reasoning.text', ...fields }] })
  const call = { id: '', function: { name: 'read', arguments: '{}' }, extra_content }
  const first = sse(detail({ text: 'H' }), detail({ text: 'm', signature: 's' }), chunk({ tool_calls: [call] }, 'stop'))
  const { ask, server } = await service([raw(first), says('A'), says('B')])
  const { content } = await ask()
  const history = parts => [
    user('Hi'),
    { role: 'assistant', content: parts },
    { role: 'tool', callId: callsOf(content)[0].id, content: [] },
  ]
  await ask({ messages: history(content) })
  expect(server.requests[1].messages[2]).toMatchObject({
    reasoning: 'Hm',
    reasoning_details: [{ type: 'reasoning.text', text: 'Hm', signature: 's' }],
    tool_calls: [{ extra_content }],
  })
  await ask({ messages: history(content.map(part => ({ ...part, connection: 'other' }))) })
  expect(JSON.stringify(server.requests[2])).not.toMatch(/signature|reasoning/)
})

test('an image is sent to a model that takes them, and is a note for any other', async () => {
  const { ask, server } = await service(says('Ok'), { local: { models: { eyes: { images: true } } } })
  const messages = [{ role: 'user', content: [{ type: 'image', mediaType: 'image/png', data: 'AAAA' }] }]
  for (const model of ['m', 'eyes']) await ask({ model, messages })
  expect(server.requests[0].messages[1].content).toContain('cannot see images')
  expect(server.requests[1].messages[1].content[0].type).toBe('image_url')
})

test('a plugin’s adapter gets retries, the idle limit, ids and metering with no import', async () => {
  const { models, ask, notices, events } = await service([], { local: { adapter: 'mine' }, idleSeconds: 0.05 })
  await expect(ask()).rejects.toThrow('needs the adapter "mine"')
  const steps = [
    () => Promise.reject(Object.assign(new Error('Hiccup'), { retryable: true })),
    () => new Promise(() => {}),
    async () => ({ content: [{ type: 'call', id: '', name: 'a b', arguments: '' }], finish: 'stop' }),
    () => Promise.reject(new Error('Bug')),
  ]
  models.addAdapter({ name: 'mine', ask: () => steps.shift()() })
  expect((await ask()).content).toEqual([
    { type: 'call', id: expect.stringMatching(/^call_/), name: 'a_b', arguments: '{}' },
  ])
  await expect(ask()).rejects.toThrow('Bug')
  expect(notices.join('\n')).toMatch(/^.*Hiccup.*\n.*stalled.*$/)
  expect(events).toHaveLength(1)
})

test('the text of an adapter that does not stream is still shown, once', async () => {
  const { models, ask, deltas } = await service([], { local: { adapter: 'mine' } })
  models.addAdapter({ name: 'mine', ask: async () => ({ content: [{ type: 'text', text: 'Whole' }], finish: 'stop' }) })
  await ask()
  expect(deltas).toEqual([{ type: 'text', text: 'Whole' }])
})

test('a hook can refuse a request, and an abort ends a stream or a wait', async () => {
  let closed = false
  const stalls = ({ response }) => {
    response.on('close', () => {
      closed = true
    })
    return { text: 'A', end: 'stall' }
  }
  const { models, ask, server, deltas, notices } = await service([
    stalls,
    refuses(429, 'Busy', { 'retry-after': '59' }),
  ])
  for (const seen of [deltas, notices]) {
    const controller = new AbortController()
    const asked = ask({}, { signal: controller.signal })
    await expect.poll(() => seen.length).toBe(1)
    controller.abort(new Error('Stopped'))
    await expect(asked).rejects.toThrow('Stopped')
  }
  await expect.poll(() => closed).toBe(true)
  models.hooks.ask.tap('budget', () => {
    throw new Error('Over budget')
  })
  await expect(ask()).rejects.toThrow('Over budget')
  expect(server.requests).toHaveLength(2)
})
