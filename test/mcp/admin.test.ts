import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parseJsonObject } from '../../lib/json-object.ts'
import { recordAt } from '../../lib/records.ts'
import { edited, serversPath } from '../../plugins/mcp/config-file.ts'
import { parseEntry, respell } from '../../plugins/mcp/entry.ts'
import { withPublicNames } from '../../plugins/mcp/names.ts'
import { newEntry } from '../../plugins/mcp/new-entry.ts'
import { usableSchema } from '../../plugins/mcp/schemas.ts'
import { requireProgram } from '../support/programs.ts'
import { mcpProject, named } from './support.ts'

test('add, disable and remove keep the rest of a file, and a relative command works from anywhere', async () => {
  const p = mcpProject()
  const file = p.write(join(p.home, 'mcp.json'), '\ufeff{\r\n  // mine\r\n  "servers": {},\r\n}\r\n')
  p.server('s', { tools: named('a') })
  const words = ['server.mjs', 's.json', '--json', '--help', '', '1.0']
  const added = await p.run(['mcp', 'add', 's', '--approval', 'writes', '--command', 'node', ...words])
  expect(added.stdout).toContain('Added "s"')
  expect(parseJsonObject(p.read(file), file).servers).toEqual({
    s: { command: 'node', args: words, cwd: p.cwd, approval: 'writes' },
  })
  expect((await p.run(['mcp', 'test', 's'], { cwd: p.userHome })).stdout).toContain('1 tool')
  expect(JSON.parse((await p.run(['mcp', 'disable', 's', '--json'])).stdout).state).toBe('disabled')
  await p.run(['mcp', 'remove', 's'])
  expect(p.read(file)).toBe('{\r\n  // mine\r\n  "servers": {},\r\n}\r\n')
})

test("a project's server is pinned as it is added, and the user's word on it stays in the user's file", async () => {
  const p = mcpProject()
  const add = [
    'mcp',
    'add',
    'db',
    '--scope',
    'project',
    '--trust',
    '--approval',
    'auto',
    '--command',
    'npx',
    'db-server',
  ]
  expect((await p.run(add)).stderr).toContain('db-server is not pinned')
  expect(JSON.parse(p.read('.mcp.json'))).toEqual({ mcpServers: { db: { command: 'npx', args: ['db-server'] } } })
  const list = await p.run(['mcp', '--workspace', p.cwd, 'list', '--json'], { cwd: p.userHome })
  expect(JSON.parse(list.stdout)).toMatchObject([{ name: 'db', state: 'new', approval: 'auto', sandbox: true }])
})

test('add takes a URL with headers, a template, variables and a connection’s key', async () => {
  const p = mcpProject()
  const header = `Bearer \${DOCS_TOKEN}`
  await p.run(['mcp', 'add', 'docs', '--url', 'https://example.com/mcp', '--header', `Authorization: ${header}`])
  await p.run(['mcp', 'add', 'notes', '--template', 'memory', '--env', 'LEVEL=2', '--credential-env', 'KEY=deepseek'])
  const { docs, notes } = JSON.parse(p.read(join(p.home, 'mcp.json'))).mcpServers
  expect(docs).toMatchObject({ url: 'https://example.com/mcp', headers: { Authorization: header } })
  expect(notes).toMatchObject({ env: { LEVEL: '2' }, credentialEnv: { KEY: { credentialRef: 'provider:deepseek' } } })
  expect(notes.args.at(-1)).toMatch(/server-memory@\d+\.\d+\.\d+$/)
})

const entryFor = server => newEntry({ name: 's', workspace: '/', ...server }, { mask: text => text } as never)

test.each([
  { command: ['x'], env: { GITHUB_TOKEN: 'abc' } },
  { command: ['x', '--api-key', 'abc'] },
  { command: ['x', 'postgres://me:pw@db/app'] },
  { command: ['x', '--header', 'Authorization: Bearer abc'] },
  { url: 'https://example.com', headers: { 'X-Api-Key': 'abc' } },
  { url: 'https://example.com/?token=abc' },
])('a literal secret is refused: %j', server => {
  expect(() => entryFor(server)).toThrow('looks like a secret')
})

test('references to secrets, and templates, pass without a word', () => {
  const env = { GITHUB_TOKEN: `\${GH}`, MAX_TOKENS: '100', KEY_FILE: '/k' }
  expect(entryFor({ template: 'filesystem', env }).warnings).toEqual([])
})

function read(text: string) {
  const document = parseJsonObject(text, 'mcp.json')
  return parseEntry(respell(recordAt(document, ...serversPath(document, 'mcp.json'), '数据')).fields)
}

test.each([
  '{"mcpServers": {\r\n/* c */ "数据": {"type": "streamable-http", "url": "http://h/"}, // d\r\n},}',
  '{"inputs": [], "servers": {"数据": {"type": "streamableHttp", "url": "http://h/", "disabled": false}}}',
  '{"数据": {"transport": "HTTP", "url": " http://h/ "}}',
])('reads like a clean file: %j', text => {
  expect(read(text)).toEqual(read('{"mcpServers": {"数据": {"type": "http", "url": "http://h/"}}}'))
})

test.each([
  ['{\n“mcpServers”: {}}', 'mcp.json:2: not valid JSON (it takes straight double quotes'],
  ['{"a": 1,\r\n"a": 2}', 'mcp.json:2: the key "a" is given twice'],
  ['{"mcpservers": {}}', '"mcpservers" is not a key'],
  ['{"servers": {"数据": {"command": "x", "args": "-y"}}}', 'args:'],
])('names what is wrong with %j', (text, message) => {
  expect(() => read(text)).toThrow(message)
})

test.each(['{"a": 1, "b": 2,}', '{"b": 2, "a": 1,}', '{"a": 1,}'])('removes a key from %s', text => {
  expect(parseJsonObject(edited(text, ['a'], undefined), 'f')).toEqual(text.includes('b') ? { b: 2 } : {})
})

test('names suit every provider, and stay apart', () => {
  const tools = ['a.b', 'a_b', 'A_b', '读', '写', 'x'.repeat(128), 'x'.repeat(127)]
  const names = withPublicNames(tools.map(name => ({ server: 'kit/db', name })))
  expect(new Set([...names.keys()].map(name => name.toLowerCase())).size).toBe(tools.length)
  for (const name of names.keys()) expect(name).toMatch(/^mcp__kit_db__[\w-]{1,51}$/)
})

test('older and sloppy schemas are repaired', () => {
  const n = { type: 'number', minimum: 0, exclusiveMinimum: true, required: true }
  const given = { anyOf: [{ properties: { n } }, { properties: { id: { type: 'string', pattern: '(?P<x>a)' } } }] }
  expect(usableSchema(given)).toEqual({
    type: 'object',
    properties: { n: { type: 'number', minimum: 0, exclusiveMinimum: 0 }, id: { type: 'string' } },
  })
})

test('the service looks after another workspace than its own, sandboxed servers included', async context => {
  requireProgram(context, 'bwrap')
  const p = mcpProject()
  const { command, args } = p.server('s', { tools: named('a') })
  const frontEnd = `export default {
    needs: ['mcp'],
    setup({ mcp, host }, server) {
      host.hooks.ready.tapPromise('test', async () => {
        await mcp.add({ ...server, scope: 'project', trust: true })
        host.stdout.write(JSON.stringify([await mcp.test(server), await mcp.list(server), await mcp.list(host)]))
        host.exit({ code: 0 })
      })
    },
  }`
  const config = { workspace: p.cwd, name: 's', command: [command, ...args] }
  const run = await p.run(['run', ...p.plugin('front', frontEnd, { config })], { cwd: p.userHome })
  expect(JSON.parse(run.stdout)).toMatchObject([
    { ok: true },
    { servers: [{ state: 'ready', sandbox: true, tools: ['a'] }] },
    { servers: [] },
  ])
})
