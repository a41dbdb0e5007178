import { once } from 'node:events'
import { rmSync, statSync } from 'node:fs'
import OpenAI from 'openai'
import { expect, test, vi } from 'vitest'
import { nested } from '../support/endless.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'
import { leakedCall, PATIENCE, startBridge } from './support.ts'

const user = content => ({ role: 'user', content })
const parameters = { type: 'object', properties: { cmd: { type: 'string' } }, required: ['cmd'] }
const LONG_NAME = `find.${'x'.repeat(70)}`
const tools = [
  { type: 'function', name: 'exec_command', parameters },
  { type: 'custom', name: 'apply_patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: PATCH' } },
  { type: 'namespace', name: 'mcp__docs', tools: ['read', LONG_NAME].map(name => ({ type: 'function', name })) },
  { type: 'web_search' },
]
const FAST_RETRIES = ['--set', 'models.retries=1', '--set', 'models.retryDelaySeconds=0.01']

test("OpenAI's own client gets text, streamed or not, with cache usage and no reasoning", async () => {
  const place = project()
  const bridge = await startBridge(place, { reasoning: 'PRIVATE', text: ['Hel', 'lo 世界'] })
  const client = new OpenAI({ baseURL: bridge.url, apiKey: bridge.token })

  const whole = await client.responses.create({ model: 'deepseek-v4-pro', instructions: 'Be brief.', input: 'Hi' })
  expect(whole.output_text).toBe('Hello 世界')
  expect(whole.output).toHaveLength(1)
  expect(whole.usage).toMatchObject({ input_tokens_details: { cached_tokens: 60 }, total_tokens: 110 })
  expect(bridge.model.requests[0].messages).toEqual([{ role: 'system', content: 'Be brief.' }, user('Hi')])

  const events = []
  const stream = client.responses.stream({ model: 'deepseek-flash', input: 'Hi', reasoning: { effort: 'none' } })
  for await (const event of stream) events.push(event)
  expect(events.flatMap(event => event.delta ?? []).join('')).toBe('Hello 世界')
  expect(JSON.stringify(events)).not.toContain('PRIVATE')
  expect(bridge.model.requests[1].thinking).toEqual({ type: 'disabled' })

  const input = [user([{ type: 'input_image', image_url: 'data:image/png;base64,AAAA' }])]
  for (const model of ['deepseek-flash', 'deepseek-v4-pro']) await bridge.post({ model, input })
  expect(bridge.model.requests[2].messages[0].content[0].image_url.url).toBe('data:image/png;base64,AAAA')
  expect(bridge.model.requests[3].messages[0].content).toContain('An image was left out')

  expect(await bridge.get('ready')).toEqual({ ready: true, connection: 'deepseek' })
  const counts = { requests: 4, failures: 0, cacheHitTokens: 240, cacheMissTokens: 160, outputTokens: 40 }
  expect(await bridge.get('metrics')).toEqual(counts)
  expect(place.query('SELECT * FROM sessions')).toEqual([])
})

test('every kind of tool makes the round trip, and its reasoning outlives the bridge', async () => {
  const place = project()
  const first = await startBridge(place, ({ request }) => ({
    reasoning: 'PRIVATE',
    text: 'Working.',
    calls: request.tools.map(({ function: { name } }) => ({
      name,
      arguments: name === 'apply_patch' ? { input: 'PATCH' } : { cmd: 'ls' },
    })),
  }))
  const start = [{ role: 'developer', content: 'Rules.' }, user('Go')]
  const { raw, last } = await first.stream({ input: start, tools })
  const { output } = last.response
  expect(output).toMatchObject([
    { type: 'message' },
    { type: 'reasoning', summary: [] },
    { type: 'function_call', name: 'exec_command', arguments: '{"cmd":"ls"}' },
    { type: 'custom_tool_call', name: 'apply_patch', input: 'PATCH' },
    { type: 'function_call', name: 'read', namespace: 'mcp__docs' },
    { type: 'function_call', name: LONG_NAME, namespace: 'mcp__docs' },
  ])
  expect(raw).not.toContain('PRIVATE')
  expect(JSON.stringify(first.model.requests[0].tools[1])).toContain('start: PATCH')
  first.child.kill()
  await first.finished

  // One result is missing, one is late and one has no call, as after an interruption or a compaction.
  const result = ({ type, call_id }) => ({ type: `${type}_output`, call_id, output: `of ${call_id}` })
  const input = [
    ...start,
    ...output,
    result(output[3]),
    result(output[2]),
    { role: 'developer', content: 'New rules.' },
    result(output[4]),
    { type: 'web_search_call', id: 'ws_1' },
    result({ type: 'function_call', call_id: 'gone' }),
    { role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] },
    user('More'),
  ]
  const second = await startBridge(place, says('OK'))
  expect((await second.post({ input, tools })).status).toBe(200)
  const { messages, tools: sent } = second.model.requests[0]
  expect(messages).toMatchObject([
    { role: 'system', content: 'Rules.' },
    user('Go'),
    { role: 'assistant', content: 'Working.', reasoning_content: 'PRIVATE' },
    ...['of call_0_0', 'of call_0_1', 'of call_0_2', 'The call gave no result.'].map(content => ({ content })),
    user('New rules.'),
    user(expect.stringContaining('of gone')),
    { role: 'assistant', content: 'Done.', reasoning_content: '' },
    user('More'),
  ])
  expect(messages[2].tool_calls.map(call => call.function.name)).toEqual(sent.map(tool => tool.function.name))

  rmSync(`${place.home}/credentials-bridge`)
  const withNewToken = await startBridge(place, says('OK'))
  expect((await withNewToken.post({ input, tools })).status).toBe(200)
  expect(withNewToken.model.requests[0].messages[2].reasoning_content).toBe('')
})

test('what is not a whole answer is never passed on as one, and each failure has the code that Codex acts on', async () => {
  let replies = []
  const bridge = await startBridge(project(), () => (replies.length > 1 ? replies.shift() : replies[0]), {
    args: FAST_RETRIES,
  })
  function answer(...script) {
    replies = script
    return bridge.stream({ input: 'Go', tools })
  }

  const leak = leakedCall('exec_command', 'cmd', 'ls')
  const leaked = await answer({ text: [...leak] })
  expect(leaked.last.response.output).toMatchObject([{ type: 'function_call', arguments: '{"cmd":"ls"}' }])
  expect(leaked.raw).not.toContain('DSML')

  const retried = await answer({ text: 'Half', end: 'cut' }, says('Whole'))
  const done = retried.events.filter(({ type }) => type === 'response.output_item.done')
  expect(done).toMatchObject([{ item: { content: [{ text: 'Whole' }] } }])

  const tooLong = await answer({ ...calls('apply_patch', '{"input":"***'), finish: 'length' })
  expect(tooLong.last).toMatchObject({ type: 'response.incomplete', response: { output: [] } })

  const overflow = { error: { status: 400, message: 'maximum context length is 10 tokens' } }
  for (const [reply, code] of [
    [says(leak.slice(0, 70)), 'server_error'],
    [{ reasoning: 'PRIVATE' }, 'server_error'],
    [calls('apply_patch', '{"input":"***'), 'server_error'],
    [{ error: { status: 503 } }, 'server_error'],
    [{ error: { status: 429, headers: { 'retry-after': '9000' } } }, 'rate_limit_exceeded'],
    [{ error: { status: 402 } }, 'insufficient_quota'],
    [{ error: { status: 401, message: `Bad key ${API_KEY}` } }, 'invalid_prompt'],
    [overflow, 'context_length_exceeded'],
  ]) {
    const { last, raw } = await answer(reply)
    expect(last).toMatchObject({ type: 'response.failed', response: { error: { code } } })
    expect(raw).not.toMatch(new RegExp(`DSML|PRIVATE|${API_KEY}`))
  }
  expect(await bridge.post({ input: 'Go' })).toMatchObject({
    status: 400,
    body: { error: { code: 'context_length_exceeded' } },
  })
})

test('a request must be local, authorised, bounded and well formed, and leaving cancels it', async () => {
  const place = project()
  let upstream = null
  const stall = ({ response }) => {
    upstream = response
    return { text: 'Thinking', end: 'stall' }
  }
  const bridge = await startBridge(place, stall, { args: ['--set', 'bridge.maxBodyMegabytes=0.01'] })
  expect((await place.run(['bridge', 'token'])).stdout).toBe(`${bridge.token}\n`)
  expect(statSync(`${place.home}/credentials-bridge`).mode & 0o777).toBe(0o600)

  const [good, large] = [{ input: 'Hi' }, { input: 'x'.repeat(20_000) }]
  for (const [body, headers, status, words] of [
    [good, { authorization: 'Bearer wrong' }, 401, 'dscode bridge token'],
    [good, { host: 'example.test' }, 403, '127.0.0.1'],
    [good, { origin: 'https://example.test' }, 403, 'web pages'],
    [large, {}, 413, 'maxBodyMegabytes'],
    [large, { 'transfer-encoding': 'chunked' }, 413, 'maxBodyMegabytes'],
    ['{', {}, 400, 'JSON'],
    [nested(201), {}, 400, 'nested over 200 levels'],
    [{ input: [] }, {}, 400, 'a message from the user'],
    [{ input: [{ type: 'function_call', name: 'a', arguments: '{}' }] }, {}, 400, 'input.0.call_id'],
    [{ ...good, previous_response_id: 'resp_1' }, {}, 400, 'whole conversation'],
  ]) {
    expect(await bridge.post(body, headers)).toMatchObject({ status, raw: expect.stringContaining(words) })
  }
  expect(bridge.model.requests).toEqual([])

  const response = await bridge.open({ ...good, stream: true })
  await vi.waitUntil(() => upstream, PATIENCE)
  const cancelled = once(upstream, 'close')
  response.destroy()
  await cancelled

  const second = await place.run(['bridge', '--port', new URL(bridge.url).port])
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('it is in use') })
})

const ECHO_ADAPTER = `export default { needs: ['models'], setup({ models }) { models.addAdapter({ name: 'echo', ask: async () => (
  { content: [{ type: 'text', text: 'OK' }], finish: 'stop', usage: { inputTokens: 100, outputTokens: 10 } }) }) } }`

test('the bridge takes an adapter from a --patch', async () => {
  const place = project()
  const args = [...place.plugin('echo', ECHO_ADAPTER), '--set', 'models.connections.deepseek.adapter=echo']
  const { body } = await (await startBridge(place, [], { args })).post({ input: 'Hi' })
  expect(body.output[0].content[0].text).toBe('OK')
})

test('the service runs the bridge once it is enabled, with a plugin’s adapter, and the daily limit binds it', async () => {
  const place = project()
  const rows = [
    { id: 'bridge', disabled: false, config: { port: 0 } },
    { id: 'web', disabled: true },
    { id: 'models', config: { connections: { deepseek: { adapter: 'echo' } } } },
    { id: 'limits', config: { dailyCost: 0.000001 } },
  ]
  place.write(`${place.home}/config.yml`, JSON.stringify(rows))
  await place.start(['service', 'run', ...place.plugin('echo', ECHO_ADAPTER)])
  const { url } = await vi.waitFor(() => {
    const [row] = place.query('SELECT url FROM bridges')
    expect(row).toBeDefined()
    return row
  }, PATIENCE)
  const client = new OpenAI({ baseURL: url, apiKey: place.read(`${place.home}/credentials-bridge`).trim() })
  expect((await client.responses.create({ input: 'Hi' })).output_text).toBe('OK')
  await expect(client.responses.create({ input: 'Hi' })).rejects.toThrow('daily cost limit')
})
