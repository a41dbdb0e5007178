import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { costOf } from '../../plugins/models/usage.ts'
import { calls, project, startModel } from '../support/project.ts'
import { chunk, service, sse, user } from './support.ts'

/** Answers a GET from `pages`, and a POST with a reply that has counted so many tokens. */
async function localServer(pages: object, counted = 3000) {
  const server = createServer(({ url, method }, response) => {
    const usage = { prompt_tokens: counted, completion_tokens: 1 }
    if (method === 'POST') return response.end(sse({ ...chunk({ content: 'A' }, 'stop'), usage }))
    const page = pages[url.split('?')[0]]
    response.writeHead(page ? 200 : 404).end(JSON.stringify(page))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}/v1`
}

test("the catalog gives windows and prices, below the user's own and only for the provider's server", async () => {
  const connections = {
    mine: { template: 'anthropic', models: { '*': { contextWindow: 5000, price: { input: 1, output: 2 } } } },
    byAddress: { baseUrl: 'https://api.x.ai/v1' },
    gpu: { baseUrl: 'http://127.0.0.1:1/v1' },
  }
  const { models } = await service([], { connections })
  const info = (connection: string, model: string) => models.info({ connection, model })
  expect(info('anthropic', 'claude-opus-5')).toMatchObject({
    contextWindow: 1_000_000,
    price: { input: 5, cacheWrite: 6.25 },
  })
  expect(info('mine', 'claude-opus-5')).toEqual({ images: true, contextWindow: 5000, price: { input: 1, output: 2 } })
  expect([info('gpu', 'claude-opus-5'), info('ollama', 'gpt-5')]).toEqual([{}, {}])
  const listed = {
    openai: 'gpt-5',
    azure: 'gpt-5',
    gemini: 'models/gemini-2.5-pro',
    openrouter: 'openai/gpt-5.6',
    requesty: 'openai/gpt-5',
    zhipu: 'glm-5',
    minimax: 'MiniMax-M2',
    kimi: 'kimi-k3',
    byAddress: 'grok-4',
    groq: 'openai/gpt-oss-120b',
  }
  for (const [connection, model] of Object.entries(listed)) {
    expect(info(connection, model), connection).toMatchObject({
      contextWindow: expect.any(Number),
      price: { input: expect.any(Number) },
    })
  }
  const costOfInput = (inputTokens: number) =>
    costOf(
      { inputTokens, cachedTokens: 0, outputTokens: 0, reasoningTokens: 0 },
      info('anthropic', 'claude-sonnet-4-5').price,
      1,
    )
  expect([costOfInput(100_000), costOfInput(300_000)]).toEqual([0.3, 1.8])
})

test.each([
  ['llamacpp', { '/props': { default_generation_settings: { n_ctx: 8192 } } }],
  [
    'ollama',
    {
      '/api/ps': {
        models: [
          { model: 'other', context_length: 1 },
          { model: 'm:latest', context_length: 8192 },
        ],
      },
    },
  ],
  [
    'lmstudio',
    { '/api/v1/models': { models: [{ key: 'm', loaded_instances: [{ config: { context_length: 8192 } }] }] } },
  ],
  ['vllm', { '/v1/models': { data: [{ id: 'm', max_model_len: 8192 }] } }],
])('%s is asked for its window before the first request', async (template, pages) => {
  const connections = { [template]: { baseUrl: await localServer(pages) } }
  const p = project()
  const { notices, result } = await p.turn(
    [],
    [...p.patch([{ id: 'models', config: { connections } }]), '--model', `${template}/m`],
  )
  expect([result.text, notices]).toEqual(['A', [expect.stringContaining('a window of only 8,192 tokens. For more, ')]])
})

test('a prompt that was cut in silence is named, with the remedy', async () => {
  const { ask, notices } = await service([], { local: { template: 'ollama', baseUrl: await localServer({}, 4096) } })
  await ask({ messages: [user('word '.repeat(4000))] })
  expect(notices).toEqual([])
  await ask({ messages: [user('word '.repeat(9000))] })
  expect(notices).toEqual([expect.stringMatching(/cut the prompt.*OLLAMA_CONTEXT_LENGTH/)])
})

test('a cost limit goes by the costs that OpenRouter reports, and stops when one is missing', async () => {
  const step = (cost?: number) => ({
    ...calls('glob', { pattern: '*' }),
    usage: { prompt_tokens: 1, completion_tokens: 1, cost },
  })
  const server = await startModel([step(0.25), step()])
  const p = project()
  const patch = p.patch([
    { id: 'models', config: { connections: { openrouter: { baseUrl: server.url, keyOptional: true } } } },
  ])
  const { code, stdout } = await p.turn([], [...patch, '--model', 'openrouter/new/model', '--max-cost', '1'])
  expect([code, server.requests.length, stdout]).toEqual([1, 2, expect.stringContaining('no known price')])
})
