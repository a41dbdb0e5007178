import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { startAnthropic } from '../support/scripted-anthropic.ts'
import { service, TOOLS, user } from './support.ts'

async function claude(script, local = {}) {
  const server = await startAnthropic(script)
  const parts = await service([], { local: { adapter: 'anthropic', baseUrl: `${server.url}/v1/`, ...local } })
  return { ...parts, server, ask: (fields = {}) => parts.ask({ model: 'claude-sonnet-5', ...fields }) }
}

const blockTypes = request => request.messages.map(({ content }) => content.map(({ type }) => type).join('+'))

test('thinking goes back while all before it is unchanged, and is left out once something has', async () => {
  const { ask, server } = await claude([
    { thinking: '', redacted: true, text: 'A' },
    says('B'),
    { thinking: 'Hm', text: 'C' },
    says('D'),
  ])
  const messages = [
    user('1'),
    { role: 'assistant', content: (await ask({ messages: [user('1')] })).content },
    user('2'),
  ]
  await ask({ messages })
  const tools = [...TOOLS, { ...TOOLS[0], name: 'other' }]
  const { content } = await ask({ messages, tools })
  await ask({ messages: [...messages, { role: 'assistant', content }, user('3')], tools })
  expect(server.rejections).toEqual([])
  expect(blockTypes(server.requests[1])).toEqual(['text', 'thinking+redacted_thinking+text', 'text'])
  expect(blockTypes(server.requests[3])).toEqual(['text', 'text', 'text', 'thinking+text', 'text'])
  const { system, messages: sent } = server.requests[3]
  const marked = [system, ...sent.map(({ content }) => content)].map(blocks => 'cache_control' in blocks.at(-1))
  expect(marked).toEqual([true, false, false, true, false, true])
})

test('effort follows the model, and reads and writes of the cache have their own prices', async () => {
  const price = { input: 1000, cachedInput: 100, cacheWrite: 2000, output: 4000 }
  const { ask, server } = await claude(Array(4).fill(says('A')), { models: { '*': { price } } })
  const { usage } = await ask({ effort: 'ultra' })
  expect(usage).toEqual({ inputTokens: 100, cachedTokens: 70, outputTokens: 5, reasoningTokens: 0, cost: 0.077 })
  await ask({ effort: 'high', model: 'claude-haiku-4-5-20251001', maxTokens: 8000 })
  await ask({ effort: 'off' })
  await ask()
  expect(
    server.requests.map(({ thinking, output_config }) => [
      thinking?.type,
      thinking?.budget_tokens,
      output_config?.effort,
    ]),
  ).toEqual([
    ['adaptive', undefined, 'max'],
    ['enabled', 7000, undefined],
    ['disabled', undefined, undefined],
    ['adaptive', undefined, undefined],
  ])
})

test('passing faults are retried, a cut call is marked, and lasting faults are named', async () => {
  const { ask, notices } = await claude([
    { error: { status: 529, message: 'Overloaded' } },
    { text: 'A', end: 'overloaded' },
    { text: 'A', end: 'cut' },
    { calls: [{ name: 'read', arguments: '{"path":"a' }], stop: 'max_tokens' },
    { error: { status: 400, message: 'prompt is too long: 9 tokens > 8 maximum' } },
    { error: { status: 401, message: 'invalid x-api-key' } },
    { error: { status: 429, message: 'Slow down', headers: { 'retry-after': '999' } } },
    { stop: 'refusal' },
  ])
  expect(await ask()).toMatchObject({ finish: 'length', content: [{ name: 'read', cut: true }] })
  expect(notices).toHaveLength(3)
  for (const code of ['MODEL_OVERFLOW', 'MODEL_KEY', 'MODEL_RATE_LIMIT'])
    await expect(ask()).rejects.toMatchObject({ code })
  await expect(ask()).rejects.toThrow('declined')
})

test('a session moves from DeepSeek to Anthropic and back, valid for each', async () => {
  const p = project({ 'a.txt': 'apple' })
  const read = calls('read', { path: 'a.txt' })
  const server = await startAnthropic([{ thinking: 'Look again.', ...read }, says('Two')])
  const patch = p.patch([{ id: 'models', config: { connections: { anthropic: { baseUrl: server.url } } } }])
  const odd = { reasoning: 'Look.', calls: [{ ...read.calls[0], id: 'functions.read:0' }] }
  const resume = [...patch, '--resume', (await p.turn([odd, says('One')])).result.sessionId]

  const env = {
    ANTHROPIC_API_KEY: 'sk-ant-0123456789',
    ANTHROPIC_AUTH_TOKEN: 'other',
    ANTHROPIC_CUSTOM_HEADERS: 'x-extra: 1',
  }
  const second = await p.turn([], [...resume, '--model', 'anthropic/claude-sonnet-5'], { env })
  expect(server.rejections).toEqual([])
  expect(second.result).toMatchObject({ text: 'Two', usage: { cost: 0.000268, cacheHitShare: 0.7 } })
  expect(blockTypes(server.requests[1]).slice(-2)).toEqual(['thinking+tool_use', 'tool_result'])
  expect(server.headers[0]['x-api-key']).toBe(env.ANTHROPIC_API_KEY)
  expect(Object.keys(server.headers[0]).join()).not.toMatch(/authorization|x-extra/)

  const third = await p.turn([says('Three')], [...resume, '--connection', 'deepseek'])
  expect(third.result.text).toBe('Three')
  expect(JSON.stringify(third.model.requests)).not.toContain('signature')
})
