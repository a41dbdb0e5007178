import { expect, test, vi } from 'vitest'
import { Meter } from '../../plugins/compaction/meter.ts'
import { project, says } from '../support/project.ts'
import { desk, KEYS, READY } from '../tui/support.ts'
import { GUIDE, outputsOf, searches, startGateway } from './support.ts'

test.each([
  ['the row is off', p => p.patch([{ id: 'search', disabled: true }])],
  ['the server has none', p => p.patch([{ id: 'models', config: { connections: { deepseek: { search: false } } } }])],
  ['the session starts read-only', () => ['--permission', 'read-only']],
])('is not offered when %s', async (_, flags) => {
  const p = project()
  const run = await p.run(['exec', '--trust', ...flags(p), 'Hello.'], { script: says('Hello.') })
  const names = run.model.requests[0].tools.map(tool => tool.function.name)
  expect(names).toContain('read')
  expect(names).not.toContain('web_search')
})

test.each(['add(tool)', 'addSource(() => [tool])'])("a plugin's own web_search, by %s, takes its place", async how => {
  const p = project()
  const source = `const tool = { name: 'web_search', description: 'Mine.', run: () => 'mine' }
    export default { needs: ['tools'], setup: ({ tools }) => void tools.${how} }`
  const run = await p.turn([searches({}), says('Done.')], p.plugin('mine', source))
  expect(outputsOf(run.model)).toEqual(['mine'])
})

test("a project's overlay cannot choose where queries go", async () => {
  const p = project({ '.dscode/config.yml': '- { id: search, config: { searxng: "http://127.0.0.1:1" } }' })
  const run = await p.run(['exec', '--trust', 'Hello.'])
  expect(run.stderr).toContain("a project's overlay may not set search.searxng")
  expect(run.model.requests).toEqual([])
})

test('a search that stalls meets the idle limit, and no fallback model gets the query', async () => {
  const p = project()
  const gateway = await startGateway([searches({ query: 'a' }), says('Done.')], [{}])
  const config = { idleSeconds: 1, retries: 0, fallback: ['deepseek/deepseek-v4-pro'] }
  await p.turn([], p.patch([{ id: 'models', config }]), { env: gateway.env })
  expect(outputsOf(gateway.model)).toEqual([expect.stringContaining('stalled')])
  expect(gateway.searches).toHaveLength(1)
})

test('the TUI asks once, with the query, and Escape stops a search', async context => {
  const gateway = await startGateway(
    [searches({ query: 'node glob' }, { query: 'b' }, { query: 'c' })],
    [GUIDE, GUIDE, {}],
  )
  const place = await desk(context, [])
  const terminal = place.open(['--trust'], { env: gateway.env })
  await terminal.ready()
  await terminal.enter('Search.')
  await terminal.shows(/anthropic\/v1\/messages.*Search for: node glob.*grant it for this session/s)
  expect(gateway.searches).toEqual([])
  await terminal.shows(READY)
  terminal.type(`${KEYS.down}\r`)
  await vi.waitFor(() => expect(gateway.searches).toHaveLength(3), 10_000)
  terminal.type(KEYS.escape)
  await terminal.idle()
  await vi.waitFor(() => expect(gateway.searches[2].isClosed).toBe(true))
  expect(place.query("SELECT seq FROM events WHERE type = 'approval.asked'")).toHaveLength(1)
})

test("a search's usage does not hide the size of the context from a resumed session", () => {
  const usage = (seq: number, purpose: string, inputTokens: number) => ({
    seq,
    type: 'usage',
    data: { purpose, usage: { inputTokens } },
  })
  const log = [usage(1, 'turn', 5000), usage(2, 'search', 90_000)]
  const last = ({ type, before = Infinity }) => log.findLast(event => event.type === type && event.seq < before)
  expect(new Meter({ subscribe() {}, last }, { system: '', tools: [], messages: [] }).used).toBe(5000)
})
