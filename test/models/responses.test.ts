import { expect, test } from 'vitest'
import { config } from '../../plugins/models/config.ts'
import { Connections } from '../../plugins/models/connections.ts'
import { startBridge } from '../bridge/support.ts'
import { calls, project, says } from '../support/project.ts'
import { startResponses } from '../support/scripted-responses.ts'
import { service, user } from './support.ts'

async function openai(script) {
  const server = await startResponses(script)
  const local = { template: 'openai', adapter: 'openai_responses', baseUrl: server.url, keyOptional: true }
  const parts = await service([], { local })
  return { ...parts, server, ask: (fields = {}) => parts.ask({ model: 'gpt-5.6', ...fields }) }
}

const connectionsTo = (connections: object) => ({
  '../dscode-home/config.yml': JSON.stringify([{ id: 'models', config: { connections } }]),
})

test('the openai template uses Responses, and a connection that was set up for Chat keeps it', () => {
  const adapterOf = (id: string, own?: object, env = {}) =>
    new Connections(config.parse({ connections: own ? { [id]: own } : {} }), env).locate(id).adapter
  const baseUrl = 'https://example.com/v1'
  expect([
    adapterOf('openai'),
    adapterOf('openai', { model: 'gpt-5.6' }),
    adapterOf('work', { template: 'openai' }),
    adapterOf('openai', { baseUrl, adapter: 'openai_responses' }),
    adapterOf('azure', undefined, { AZURE_OPENAI_ENDPOINT: 'https://a.openai.azure.com/' }),
    adapterOf('azure', { template: 'azure', baseUrl }),
  ]).toEqual(Array(6).fill('openai_responses'))
  expect([
    adapterOf('openai', { adapter: 'openai_compat' }),
    adapterOf('openai', { baseUrl }),
    adapterOf('work', { template: 'openai', options: { streamUsage: false } }),
    adapterOf('azure', { baseUrl }),
  ]).toEqual(Array(4).fill('openai_compat'))
})

test('tools, images and encrypted reasoning go round, each request extends the last, and nothing is stored', async () => {
  const look = { reasoning: 'Look first.', text: 'Looking.', phase: 'commentary', ...calls('read', { path: 'a.png' }) }
  const server = await startResponses([look, says('One.'), says('Two.')])
  const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
  const own = connectionsTo({ openai: { adapter: 'openai_responses', baseUrl: server.url } })
  const p = project({ ...own, 'a.png': Buffer.from(png, 'base64') })
  const env = { OPENAI_API_KEY: 'sk-openai-0123456789' }
  const { result } = await p.turn([], ['--model', 'openai/gpt-5.6', '--effort', 'max', '--max-cost', '1'], { env })
  expect(result).toMatchObject({ text: 'One.', usage: { cachedTokens: 120, reasoningTokens: 8 } })
  expect(result.usage.cost).toBeGreaterThan(0)
  expect((await p.turn([], ['--resume', result.sessionId], { env })).result.text).toBe('Two.')

  expect(server.rejections).toEqual([])
  expect(server.requests[0]).toMatchObject({ reasoning: { effort: 'max' }, prompt_cache_key: result.sessionId })
  expect(server.requests[1].input.slice(-4)).toMatchObject([
    { type: 'reasoning', encrypted_content: 'gpt-5.6:0' },
    { type: 'message', phase: 'commentary' },
    { type: 'function_call', name: 'read' },
    {
      type: 'function_call_output',
      output: expect.arrayContaining([expect.objectContaining({ type: 'input_image' })]),
    },
  ])
  for (const at of [1, 2]) expect(server.bodies[at].startsWith(server.bodies[at - 1].slice(0, -2))).toBe(true)
})

test("dscode's own bridge serves a whole turn, with DeepSeek's reasoning kept through both", async () => {
  const script = [
    { reasoning: 'SECRET-PLAN', ...calls('write', { path: 'a.txt', content: 'a' }) },
    { text: 'x', end: 'cut' },
    says('Done.'),
  ]
  const bridge = await startBridge(project(), script, { args: ['--set', 'models.retryDelaySeconds=0'] })
  const p = project(connectionsTo({ via: { adapter: 'openai_responses', baseUrl: bridge.url, apiKeyEnv: 'TOKEN' } }))
  const { result } = await p.turn([], ['--model', 'via/deepseek-flash'], { env: { TOKEN: bridge.token } })
  expect([result.text, p.read('a.txt'), bridge.model.rejections]).toEqual(['Done.', 'a', []])
  expect(bridge.model.requests[1].messages.at(-2).reasoning_content).toBe('SECRET-PLAN')
})

test.each([
  ['gpt-5.6', 'off', 'none'],
  ['gpt-5.6', 'ultra', 'max'],
  ['gpt-5.4', 'max', 'xhigh'],
  ['gpt-5', 'off', 'minimal'],
  ['gpt-6-astra', 'off', 'low'],
  ['gpt-4.1', 'high', undefined],
])('%s is sent the effort %s as %s, and is refused only the first time', async (model, effort, sent) => {
  const { ask, server, notices } = await openai([says('A'), says('B')])
  await ask({ model, effort })
  const refused = server.rejections.length
  await ask({ model, effort, maxTokens: 1 })
  expect([server.requests.at(-1).reasoning?.effort, server.rejections.length]).toEqual([sent, refused])
  expect(notices).toHaveLength(model === 'gpt-5.6' ? 0 : 1)
})

test('reasoning goes only to the model that can read it, and never with nothing after it', async () => {
  const unreadable = { error: { status: 400, code: 'invalid_encrypted_content', message: 'Could not be decrypted.' } }
  const script = [
    { reasoning: 'A', text: 'B' },
    { reasoning: 'C', incomplete: 'max_output_tokens' },
    says('D'),
    unreadable,
    says('E'),
  ]
  const { ask, server, notices } = await openai(script)
  const [whole, cut] = [await ask(), await ask()]
  expect(cut.finish).toBe('length')
  const messages = [whole, cut].flatMap(({ content }) => [{ role: 'assistant', content }, user('Go on')])
  await ask({ messages, model: 'gpt-5.4' })
  await ask({ messages })
  const sent = server.requests.slice(2).map(({ input }) => input.filter(({ type }) => type === 'reasoning').length)
  expect([sent, server.rejections, notices]).toEqual([[0, 1, 0], [], [expect.stringContaining('cannot read')]])
})

test('no ending and no item passes in silence', async () => {
  const failed = (code: string) => ({
    events: [{ type: 'response.failed', response: { error: { code, message: 'No.' } } }],
  })
  const { ask, notices, deltas } = await openai([
    { error: { status: 400, param: 'reasoning.summary', message: 'Your organization must be verified.' } },
    failed('server_error'),
    { events: [{ type: 'response.output_text.delta', output_index: 0, delta: 'Half' }] },
    {
      text: 'A',
      more: [{ type: 'web_search_call' }, { type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }],
      end: 'stall',
    },
    failed('context_length_exceeded'),
    { text: 'A', incomplete: 'content_filter' },
    { text: 'A', incomplete: 'something_new' },
    { events: [{ type: 'error', code: 'insufficient_quota', message: 'No.' }] },
  ])
  expect((await ask()).content.map(({ text }) => text).join('')).toBe('A\n\nNo.')
  expect(deltas.map(({ text = '|' }) => text).join('')).toBe('Half|A\n\nNo.')
  expect(notices.at(-1)).toContain('left out: web_search_call')
  for (const code of ['MODEL_OVERFLOW', 'MODEL_FILTERED', 'MODEL_FAILED', 'MODEL_QUOTA']) {
    await expect(ask()).rejects.toMatchObject({ code })
  }
})
