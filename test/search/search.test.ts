import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text as readBody } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { config } from '../../plugins/models/config.ts'
import { Connections } from '../../plugins/models/connections.ts'
import { serve } from '../support/loopback.ts'
import { API_KEY, project, ROOT, says } from '../support/project.ts'
import { found, GUIDE, outputsOf, searches, startGateway, TRIED } from './support.ts'

const FAST = { id: 'models', config: { retryDelaySeconds: 0, retries: 1 } }
const EXEC = ['exec', '--json', '--trust']

test.each([
  [{}, 'https://api.deepseek.com/anthropic/v1/messages'],
  ...['/', '/v1', '/v1/', '/beta', '/anthropic', '/anthropic/v1'].map(path => [
    { baseUrl: `https://api.deepseek.com${path}` },
    'https://api.deepseek.com/anthropic/v1/messages',
  ]),
  [{ baseUrl: 'http://gw.test:81/team/ds/v1' }, 'http://gw.test:81/team/ds/anthropic/v1/messages'],
  [{ baseUrl: 'http://beta' }, 'http://beta/anthropic/v1/messages'],
  [{ baseUrl: 'http://gw.test/ds', adapter: 'anthropic' }, 'http://gw.test/ds/v1/messages'],
  [{ template: 'custom', baseUrl: 'https://api.deepseek.com/v1' }, 'https://api.deepseek.com/anthropic/v1/messages'],
  [{ template: 'anthropic' }, 'https://api.anthropic.com/v1/messages'],
  [{ template: 'custom', adapter: 'anthropic', baseUrl: 'http://other.test' }, undefined],
  [{ template: 'custom', baseUrl: 'http://other.test/v1', search: true }, 'http://other.test/v1/messages'],
  [{ baseUrl: 'https://openrouter.ai/api/v1' }, undefined],
  [{ template: 'openai' }, undefined],
  [{ search: false }, undefined],
])('the connection %j searches at %s', (own, url) => {
  const connections = new Connections(config.parse({ connections: { mine: { template: 'deepseek', ...own } } }), {})
  expect(connections.searchUrl({ model: 'mine/any' })).toBe(url)
})

test("searches through the connection's server, meters it, and says when no search ran", async () => {
  const p = project()
  const error = (error_code: string) => ({
    type: 'web_search_tool_result',
    content: { type: 'web_search_tool_result_error', error_code },
  })
  const many = Array.from({ length: 40 }, (_, at) => ({ url: `https://a.test/${at}`, title: 'long '.repeat(999) }))
  const cases = [
    [
      { query: 'node glob' },
      [GUIDE],
      /^<(untrusted-\w+) .*\n1\. Guide\nhttps:\/\/docs.test\/guide\nAge: May 1\nQuoted\.\n<\/\1>$/s,
    ],
    [
      { q: 'guess' },
      [{ blocks: [{ type: 'text', text: 'MY OWN WORDS' }] }],
      /did not run: deepseek answered without searching/,
    ],
    [{ search_term: 'none' }, [{ blocks: [found([])] }], /^The search found nothing\.$/],
    [{ query: 'bad' }, [{ blocks: [error('query_too_long')] }], /error query_too_long/],
    [{ query: 'busy' }, [{ blocks: [error('too_many_requests')] }, GUIDE], /Guide/],
    [{ query: 'twice' }, [{ blocks: [...GUIDE.blocks, error('max_uses_exceeded')], stop: 'pause_turn' }], /Guide/],
    [{ query: 'paused' }, [{ blocks: [TRIED], stop: 'pause_turn' }, GUIDE], /Guide/],
    [{ query: 'stuck' }, Array(3).fill({ blocks: [TRIED], stop: 'pause_turn' }), /paused 3 times/],
    [
      { query: 'route' },
      [{ status: 404 }],
      /HTTP 404.*set search.searxng, or models.connections.deepseek.search to false/,
    ],
    [{ query: 'many' }, [{ blocks: [found(many)] }], /^(?=.{0,2600}$).*\n10\. long/s],
    [{ query: 'few', numResults: '1', livecrawl: 'x' }, [{ blocks: [found(many)] }], /^(?!.*\n2\. ).*livecrawl/s],
    [{ query: 'only', allowed_domains: 'https://A.test/' }, [GUIDE], /found nothing.*1 result from domains/s],
    [{ query: 'not', blocked_domains: ['docs.test/blog'] }, [GUIDE], /Guide/],
    [{ query: 'odd', blocked_domains: ['a b'] }, [], /not a domain/],
    [{ query: ' ' }, [], /1 to 1000 characters/],
  ]
  const gateway = await startGateway(
    [searches(...cases.map(([args]) => args)), says('Done.')],
    cases.flatMap(([, replies]) => replies),
  )
  const run = await p.run([...EXEC, ...p.patch([FAST]), '--allow-host', '127.0.0.1', 'Search.'], { env: gateway.env })

  expect(outputsOf(gateway.model)).toEqual(cases.map(([, , pattern]) => expect.stringMatching(pattern)))
  expect(run.stdout + JSON.stringify(gateway.model.requests)).not.toContain('MY OWN WORDS')
  expect(run.notices).toEqual([expect.stringMatching(/too_many_requests.*Retrying/)])
  const [first] = gateway.searches
  expect(first).toMatchObject({
    path: '/ds/anthropic/v1/messages',
    headers: { 'x-api-key': API_KEY, authorization: `Bearer ${API_KEY}` },
  })
  expect(first.body.tools).toEqual([{ type: 'web_search_20250305', name: 'web_search', max_uses: 1 }])
  expect(first.body.messages).toEqual([
    { role: 'user', content: [{ type: 'text', text: 'Search the web for: node glob' }] },
  ])
  const lastFor = (query: string) =>
    gateway.searches.findLast(({ body }) => body.messages[0].content[0].text.endsWith(query)).body
  expect(lastFor('paused').messages[1]).toEqual({ role: 'assistant', content: [TRIED] })
  expect(lastFor('only').tools[0].allowed_domains).toEqual(['a.test'])

  const metered = p.query("SELECT data FROM events WHERE type = 'usage'").map(({ data }) => JSON.parse(data))
  expect(metered.filter(({ purpose }) => purpose === 'search')).toHaveLength(gateway.searches.length - 1)
  const [before, after] = gateway.model.requests
  expect(after.tools).toEqual(before.tools)
  expect(JSON.stringify(before.tools.find(tool => tool.function.name === 'web_search')).length).toBeLessThan(250)
})

test("counts Anthropic's fee, and a limit refuses the next search", async () => {
  const p = project()
  const use = (id: string) => ({ type: 'tool_use', id, name: 'web_search', input: { query: id } })
  const gateway = await startGateway([], [{ blocks: [use('a'), use('b')], stop: 'tool_use' }, GUIDE])
  const anthropic = { baseUrl: gateway.url, catalog: 'manual', models: { claude: { price: { input: 1, output: 5 } } } }
  const patch = p.patch([{ id: 'models', config: { model: 'anthropic/claude', connections: { anthropic } } }])
  const run = await p.turn([], [...patch, '--max-cost', '0.01'], { env: { ANTHROPIC_API_KEY: 'sk-ant-0123456789' } })

  expect(run.code).toBe(3)
  expect(run.toolResults.map(({ ok }) => ok)).toEqual([true, false])
  expect(gateway.searches.map(({ path, headers }) => [path, headers.authorization])).toEqual(
    Array(2).fill(['/v1/messages', undefined]),
  )
  expect(run.result.usage.cost).toBeCloseTo(2 * 0.0011 + 0.01, 6)
})

test('sends nothing without a grant, names the flag, and keeps the cache on turning read-only', async () => {
  const p = project()
  const gateway = await startGateway([searches({ query: 'a' }), says('No.'), searches({ query: 'b' }), says('No.')], [])
  await p.run([...EXEC, 'Search.'], { env: gateway.env })
  await p.run([...EXEC, '--continue', '--permission', 'read-only', '--allow', 'web_search', 'Again.'], {
    env: gateway.env,
  })

  expect(outputsOf(gateway.model)).toEqual([
    expect.stringContaining('--allow-host 127.0.0.1'),
    expect.stringContaining('no network'),
  ])
  expect(gateway.searches).toEqual([])
  expect(gateway.model.requests[3].tools).toEqual(gateway.model.requests[0].tools)
})

test("a SearXNG address wins over the connection's server, and its faults name their fix", async () => {
  const p = project()
  const result = {
    url: 'https://a.test/',
    title: 'A </untrusted>',
    content: 'Text\x1b[2J',
    publishedDate: '2026-05-01T00:00:00',
  }
  const cases = {
    'a&b': [
      200,
      { results: [result, result, { url: 'javascript:x' }] },
      /1\. A &lt;\/untrusted>\nhttps:\/\/a.test\/\nAge: 2026-05-01\nText\n<.*1 result with no usable/s,
    ],
    off: [403, '', /add "json" to search.formats/],
    moved: [302, '', /redirect, which is not followed/],
    page: [200, '<html>', /not answer with its results as JSON/],
    down: [200, { results: [], unresponsive_engines: [['bing', 'timeout']] }, /engines failed: bing: timeout/],
  }
  const visits = []
  const port = await serve(({ url, headers }, response) => {
    visits.push({ url, headers })
    const [status, body] = cases[new URL(url, 'http://a.test').searchParams.get('q')]
    response.writeHead(status).end(JSON.stringify(body))
  })
  const patch = p.patch([{ id: 'search', config: { searxng: `http://localhost:${port}/sx/` } }])
  const script = [searches(...Object.keys(cases).map(query => ({ query }))), says('Done.')]
  const run = await p.run([...EXEC, ...patch, '--allow-host', 'localhost', 'Search.'], { script })

  expect(outputsOf(run.model)).toEqual(Object.values(cases).map(([, , pattern]) => expect.stringMatching(pattern)))
  expect(visits[0].url).toBe('/sx/search?q=a%26b&format=json')
  expect(JSON.stringify(visits)).not.toContain(API_KEY)
})

test('a SearXNG that never answers is given up on', async () => {
  const p = project()
  const searxng = `http://127.0.0.1:${await serve(() => {})}`
  const patch = p.patch([{ id: 'search', config: { searxng, timeoutSeconds: 0.05 } }])
  const run = await p.turn([searches({ query: 'slow' }), says('Done.')], patch)
  expect(outputsOf(run.model)[0]).toMatch(/longer than 0.05 s.*search.timeoutSeconds/s)
})

test("the manual's backend works, and wins over SearXNG", async () => {
  const p = project()
  const source = [...readFileSync(join(ROOT, 'docs/network.md'), 'utf8').matchAll(/```js\n(.*?)```/gs)].at(-1)[1]
  const port = await serve(async (request, response) => {
    await readBody(request)
    response.end(JSON.stringify({ pages: [{ link: 'https://wiki.test/a', name: request.url, summary: 'How to.' }] }))
  })
  const flags = [
    ...p.plugin('wiki', source),
    ...p.patch([{ id: 'search', config: { searxng: `http://127.0.0.1:${port}/sx` } }]),
  ]
  const env = { WIKI_SEARCH_URL: `http://127.0.0.1:${port}/wiki` }
  const run = await p.turn([searches({ query: 'deploy' }), says('Done.')], flags, { env })
  expect(outputsOf(run.model)[0]).toMatch(/^<untrusted-.*1\. \/wiki\?q=deploy\nhttps:\/\/wiki.test\/a\nHow to\./s)
})
