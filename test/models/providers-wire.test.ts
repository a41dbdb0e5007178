import { expect, onTestFinished, test, vi } from 'vitest'
import { DISTANT_SECONDS } from '../support/deadline.ts'
import { calls, project, says, startModel } from '../support/project.ts'
import { startAnthropic } from '../support/scripted-anthropic.ts'
import { startResponses } from '../support/scripted-responses.ts'
import { assemble, chunk, raw, service, sse, user } from './support.ts'

const as = (template: string, script, settings = {}) =>
  service(script, { local: { template, keyOptional: true }, ...settings })
const refusal = (message: string, status = 400) => ({ error: { status, message } })

const UNTYPED = [{ name: 'read', description: '', parameters: { type: 'object', properties: { a: { enum: ['b'] } } } }]

/** As another provider left it: no signature, a long id, a silent reply, and a message straight after a result. */
const FOREIGN = [
  user('Hi'),
  { role: 'assistant', content: [{ type: 'reasoning', text: 'Hm' }] },
  user('Go on'),
  { role: 'assistant', content: [{ type: 'call', id: 'toolu_0123456789', name: 'read', arguments: '{}' }] },
  { role: 'tool', callId: 'toolu_0123456789', name: 'read', ok: true, content: [{ type: 'text', text: 'a' }] },
]

test.each([
  ['kimi', 'kimi-k3', { reasoning_effort: 'high' }],
  ['mistral', 'mistral-medium-latest', { reasoning_effort: 'high' }],
  ['gemini', 'gemini-3-pro-preview', { reasoning_effort: 'medium' }],
  ['xai', 'grok-4.5', { reasoning_effort: 'medium' }],
  ['groq', 'openai/gpt-oss-120b', { reasoning_effort: 'medium' }],
  ['openrouter', 'anthropic/claude-opus-5', { cache_control: { type: 'ephemeral' } }],
  ['openrouter', 'qwen/qwen3-max', { cache_control: { type: 'ephemeral' } }],
])('%s takes the first request for %s, with a history from elsewhere', async (template, model, fields) => {
  const { ask, server } = await as(template, says('A'))
  for (const messages of [FOREIGN, [...FOREIGN, user('And?')]])
    await ask({ model, messages, tools: UNTYPED, effort: 'medium' })
  expect(server.rejections).toEqual([])
  expect(server.requests).toMatchObject([fields, fields])
})

test("over Chat, OpenAI's demand for Responses is passed on with the fix, and reasoning is not given up for it", async () => {
  const { ask, server } = await service(says('A'))
  await expect(ask({ model: 'gpt-5.6', effort: 'high' })).rejects.toThrow('--adapter openai_responses')
  expect(server.requests).toHaveLength(1)
  await ask({ model: 'gpt-5.6', effort: 'off', maxTokens: 99 })
  expect(server.requests.at(-1)).toMatchObject({ reasoning_effort: 'none', max_completion_tokens: 99 })
})

test('reasoning goes back in the shape it came in, for MiniMax and Mistral', async () => {
  const thought = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm' }] }
  const parts = [thought, { type: 'text', text: 'A' }]
  for (const [model, content] of [
    ['MiniMax-M2', '<think>\nHm\n</think>\n\nA'],
    ['m', parts],
  ]) {
    const { ask, server } = await service([raw(sse(chunk({ content }, 'stop'), '[DONE]')), says('B'), says('C')])
    const reply = await ask({ model })
    await ask({ model, messages: [user('1'), { role: 'assistant', content: reply.content }, user('2')] })
    expect(server.requests[1].messages[2].content).toEqual(content)
    await ask({ model: 'other', messages: [user('1'), { role: 'assistant', content: reply.content }, user('2')] })
    expect(server.requests[2].messages[2]).toEqual({ role: 'assistant', content: 'A' })
  }
})

test.each([
  [
    {
      content: [
        { type: 'text', text: 'A' },
        { type: 'refusal', refusal: 'B' },
      ],
    },
    [{ text: 'AB' }],
  ],
  [{ content: 'A', refusal: 'B' }, [{ text: 'AB' }]],
  [{ reasoning_text: 'Hm', content: 'A' }, [{ type: 'reasoning', text: 'Hm' }, { text: 'A' }, {}]],
  [{ reasoning_details: [{ type: 'reasoning.summary', summary: 'Hm' }] }, [{ type: 'reasoning', text: 'Hm' }, {}]],
  [{ function_call: { name: 'read', arguments: '{}' } }, [{ type: 'call', name: 'read' }]],
  [{ tool_calls: [{ type: 'custom', custom: { name: 'read', input: '{}' } }] }, [{ name: 'read', arguments: '{}' }]],
])('%j is read', async (delta, content) => {
  expect((await assemble([chunk(delta, 'stop')])).content).toMatchObject(content)
})

test('a part that cannot be used is named once, and a blank one is not', async () => {
  const delta = { content: [{ type: 'text', text: 'A' }, { type: 'image_url' }], audio: { data: 'x' }, annotations: [] }
  const { ask, notices } = await service(raw(sse(chunk(delta), chunk(delta, 'stop'), '[DONE]')))
  await ask()
  expect(notices.map(text => text.split(': ').at(-1))).toEqual(['audio.', 'image_url.'])
})

test('only a known reason, or one that the user lists, ends a reply well', async () => {
  const ending = async (finish: string, options = {}) => {
    const { ask, server } = await service({ text: 'A', finish }, { retries: 1, local: { options } })
    return [
      await ask().then(
        reply => reply.finish,
        error => error.code,
      ),
      server.requests.length,
    ]
  }
  for (const reason of ['STOP', 'eos', 'end_turn']) expect(await ending(reason)).toEqual(['stop', 1])
  expect(await ending('MAX_TOKENS')).toEqual(['length', 1])
  expect(await ending('network_error')).toEqual(['MODEL_FAILED', 2])
  expect(await ending('model_context_window_exceeded')).toEqual(['MODEL_OVERFLOW', 1])
  expect(await ending('sensitive')).toEqual(['MODEL_FILTERED', 1])
  expect(await ending('tool_calls')).toEqual(['MODEL_FAILED', 2])
  expect(await ending('novel')).toEqual(['MODEL_FAILED', 1])
  expect(await ending('novel', { stopReasons: ['novel'] })).toEqual(['stop', 1])
})

test.each([
  [refusal('Range of input length should be [1, 30720]'), 'MODEL_OVERFLOW', 30_720],
  [refusal('invalid params, context window exceeds limit (2013)'), 'MODEL_OVERFLOW'],
  [refusal('Your request exceeded model token limit: 262144'), 'MODEL_OVERFLOW', 262_144],
  [refusal("This model's maximum prompt length is 131072 but the request has 200000"), 'MODEL_OVERFLOW', 131_072],
  [refusal('Input is too long for requested model.'), 'MODEL_OVERFLOW'],
  [refusal('Too many tokens for this deployment'), 'MODEL_OVERFLOW'],
  [refusal('input length and `max_tokens` exceed context limit: 188240 + 32000 > 200000'), 'MODEL_OVERFLOW'],
  [refusal('`inputs` tokens + `max_new_tokens` must be <= 8192'), 'MODEL_OVERFLOW'],
  [refusal('Request too large on tokens per min (TPM): Limit 16000, Requested 21000.', 429), 'MODEL_OVERFLOW', 16_000],
  [refusal('Key limit exceeded (total limit)', 403), 'MODEL_QUOTA'],
  [raw(sse({ error: { code: 'cyber_policy', message: 'No.' } })), 'MODEL_FILTERED'],
  [raw(sse({ error: { type: 'invalid_request_error', code: 'other', message: 'No.' } })), 'MODEL_FAILED'],
  [raw(sse({ choices: [{ finish_reason: 'stop', native_finish_reason: 'RECITATION' }] })), 'MODEL_FILTERED'],
  [refusal('Prompt 超长'), 'MODEL_OVERFLOW'],
  [refusal('max_tokens is too large: 9000'), 'MODEL_FAILED'],
  [refusal('Content Exists Risk'), 'MODEL_FILTERED'],
  [refusal('余额不足或无可用资源包,请充值。', 429), 'MODEL_QUOTA'],
  [refusal('API key not valid. Please pass a valid API key.'), 'MODEL_KEY'],
  [raw('{"base_resp":{"status_code":1008,"status_msg":"no money"}}'), 'MODEL_QUOTA'],
  [raw('error: {"code":400,"message":"the request exceeds the available context size"}\n\n'), 'MODEL_OVERFLOW'],
  [
    raw('{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}', 400),
    'MODEL_OVERFLOW',
  ],
])('refusal %# is told for what it is, at once', async (step, code, window = undefined) => {
  const { ask, server, models } = await service(step)
  await expect(ask()).rejects.toMatchObject({ code })
  expect([server.requests.length, models.info({ connection: 'local', model: 'm' }).contextWindow]).toEqual([1, window])
})

test("Gemini's wait is read from the body", async () => {
  const error = { code: 429, message: 'You exceeded your current quota', details: [{}, { retryDelay: '41s' }] }
  const { ask } = await service(raw(JSON.stringify([{ error }]), 429), { maxRetryWaitSeconds: 30 })
  await expect(ask()).rejects.toThrow('a wait of 41 s')
})

const PATIENT = { idleSeconds: DISTANT_SECONDS, keepAliveSeconds: 2 * DISTANT_SECONDS }

/** Gives a function that pings a few times, and ends only once each ping has started the idle limit anew. */
function watchIdleLimit() {
  const timers = vi.spyOn(globalThis, 'setTimeout')
  onTestFinished(() => timers.mockRestore())
  return async (ping: () => void) => {
    const index = timers.mock.calls.findIndex(([, ms]) => ms === DISTANT_SECONDS * 1000)
    const restarts = vi.spyOn(timers.mock.results[index].value, 'refresh')
    for (let sent = 0; sent < 3; sent++) {
      restarts.mockClear()
      ping()
      await vi.waitUntil(() => restarts.mock.calls.length, { timeout: 20_000, interval: 5 })
    }
  }
}

test('a queue that sends only comments is waited for, past the idle limit', async () => {
  const holdOff = watchIdleLimit()
  const queued = async ({ response }) => {
    await holdOff(() => response.write(': keep-alive\n\n'))
    response.end(sse(chunk({ content: 'A' }, 'stop')))
  }
  const { ask, notices } = await service([queued], PATIENT)
  expect([(await ask()).content, notices]).toEqual([[{ type: 'text', text: 'A' }], []])
})

test('a cost that the server reports wins, and reasoning that is only in the total is paid for', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10 }
  const script = [
    { cost: 0.5 },
    { cost_in_usd_ticks: 2e9 },
    { total_tokens: 150, prompt_tokens_details: { cache_write_tokens: 100 } },
  ]
  const price = { input: 0, cacheWrite: 1e4, output: 1e4 }
  const { ask } = await service(
    script.map(more => ({ text: 'A', usage: { ...usage, ...more } })),
    { local: { models: { m: { price } } } },
  )
  for (const cost of [0.5, 0.2, 1.5]) expect((await ask()).usage.cost).toBe(cost)
})

test('each Claude model is sent what it takes, and a broken reply is asked for again', async () => {
  const broken = { ...calls('read', { path: 'a' }), stop: 'schema_enforcement_failed' }
  const server = await startAnthropic([says('A'), says('A'), says('A'), broken, says('B'), {}, says('C')])
  const { ask, notices } = await service([], { local: { adapter: 'anthropic', baseUrl: server.url } })
  await ask({ model: 'claude-opus-5-5' })
  for (const model of ['claude-opus-5-5', 'claude-sonnet-5-5']) await ask({ model, effort: 'off' })
  expect(server.rejections).toEqual([])
  expect(server.requests).toMatchObject([
    {
      max_tokens: 128_000,
      thinking: { type: 'adaptive', display: 'summarized' },
      tools: [{ eager_input_streaming: true }],
    },
    { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
    { thinking: { type: 'between_tools' } },
  ])
  expect(notices).toEqual([expect.stringContaining('it gets "low"')])
  expect((await ask({ model: 'claude-opus-5' })).content).toEqual([{ type: 'text', text: 'B' }])
  await ask({ model: 'claude-haiku-9' })
  expect(server.requests.at(-1).max_tokens).toBe(64_000)
})

test('a wait that is named in words is honoured', async () => {
  const error = { code: 'rate_limit_exceeded', message: 'Please try again in 1m11.5s.' }
  await expect((await service(raw(sse({ error })))).ask()).rejects.toThrow('a wait of 71.5 s')
})

test('a reply that ends badly costs what the server says', async () => {
  const { ask, events } = await service({ finish: 'content_filter', usage: { prompt_tokens: 9, cost: 1.25 } })
  await expect(ask()).rejects.toThrow('content filter')
  expect(events).toMatchObject([{ data: { usage: { inputTokens: 9, cost: 1.25 } } }])
})

test('a call that is only in the whole message beside a delta is made, and its text is not doubled', async () => {
  const message = { content: 'A', tool_calls: [{ id: 'a', function: { name: 'read', arguments: '{}' } }] }
  const last = { choices: [{ delta: {}, message, finish_reason: 'tool_calls' }] }
  expect((await assemble([chunk({ content: 'A' }), last])).content).toMatchObject([{ text: 'A' }, { name: 'read' }])
})

test("a connection that only shares a later template's name needs no key, and is not that provider's", async () => {
  const server = await startModel(says('A'))
  const { ask } = await service([], { connections: { mistral: { baseUrl: server.url } } })
  expect((await ask({ connection: 'mistral', model: 'mistral-large-latest', effort: 'medium' })).usage.cost).toBe(null)
  expect(server.requests.at(-1).reasoning_effort).toBe('high')
  await ask({ connection: 'mistral', effort: 'medium' })
  expect(server.requests.at(-1)).toMatchObject({ reasoning_effort: 'medium', stream_options: { include_usage: true } })
})

test("Anthropic's pings hold off the idle limit too", async () => {
  const server = await startAnthropic([{ text: 'A', queued: watchIdleLimit() }])
  const local = { adapter: 'anthropic', baseUrl: server.url }
  const { ask, notices } = await service([], { local, ...PATIENT })
  expect([(await ask()).content, notices]).toEqual([[{ type: 'text', text: 'A' }], []])
})

test.each([
  ['kimi', 'kimi-k3', 'MOONSHOT_API_KEY'],
  ['xai', 'grok-4.5', 'XAI_API_KEY'],
  ['mistral', 'mistral-large-latest', 'MISTRAL_API_KEY'],
  ['groq', 'openai/gpt-oss-120b', 'GROQ_API_KEY'],
  ['azure', 'gpt-5.6', 'AZURE_OPENAI_API_KEY'],
])('a new %s connection runs a priced turn with the default tools, and is never refused', async (id, model, key) => {
  const server = await (id === 'azure' ? startResponses : startModel)([calls('glob', { pattern: '*' }), says('Done.')])
  const p = project()
  await p.run(['provider', 'set', id, '--api-base', server.url])
  const args = ['--model', `${id}/${model}`, '--effort', 'high', '--max-cost', '1']
  const { result } = await p.turn([], args, { env: { [key]: 'sk-other-0123456789' } })
  expect([result.text, server.rejections]).toEqual(['Done.', []])
  expect(result.usage.cost).toBeGreaterThan(0)
})
