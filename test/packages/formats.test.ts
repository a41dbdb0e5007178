// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the formats' own placeholders
import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readBrought } from '../../plugins/packages/contributions.ts'
import { says } from '../support/project.ts'
import { managed } from './support.ts'

const schema = (name: string) => `https://agent-plugins.org/schemas/1.0.0/${name}.schema.json`
const manifest = (fields = {}) => JSON.stringify({ $schema: schema('plugin'), name: 'db.kit', ...fields })
const SKILL = '---\nname: query\ndescription: Query.\n---\n'

const readContributions = async host => (await readBrought(host)).contributions

test('an Agent Plugins package brings its good skills and servers, and names the bad ones', async () => {
  const bad = {
    words: { type: 'stdio', command: 'node db.js' },
    outside: { type: 'stdio', command: './../db' },
    elsewhere: { type: 'stdio', command: 'db', cwd: '${PLUGIN_DATA}/../other' },
    reserved: { type: 'stdio', command: 'db', env: { PLUGIN_ROOT: '/' } },
    plain: { type: 'sse', url: 'http://example.com/mcp' },
  }
  const db = { type: 'stdio', command: './bin/db', args: ['${PLUGIN_DATA}/x', '${HOME}'] }
  const p = managed({
    'kit/plugin.json': manifest({ colour: 'red' }),
    'kit/mcp.json': JSON.stringify({ $schema: schema('mcp'), mcpServers: { db, ...bad } }),
    'kit/skills/query/SKILL.md': SKILL,
    'foreign/SKILL.md': SKILL,
  })
  symlinkSync(`${p.cwd}/foreign`, `${p.cwd}/kit/skills/linked`)
  const { warnings } = await p.add('kit')
  for (const name of ['colour', 'linked', ...Object.keys(bad)]) expect(warnings.join()).toContain(`"${name}"`)

  const [root, data] = [`${p.cwd}/kit`, `${p.home}/plugin-data/db-kit`]
  const env = { PLUGIN_ROOT: root, PLUGIN_DATA: data }
  const mcpServers = {
    db: { type: 'stdio', command: `${root}/bin/db`, args: [`${data}/x`, '${HOME}'], env, cwd: root },
  }
  expect(await readContributions(p.host)).toEqual([
    { id: 'db-kit', kind: 'agent-plugin', root, data, skillFolders: [`${root}/skills/query`], mcpServers },
  ])
  expect(p.exists(data)).toBe(true)

  p.write('kit/mcp.json', '{')
  expect(await readContributions(p.host)).toEqual([])
  expect(p.host.warnings.at(-1)).toContain('dscode plugin enable db-kit')
  await p.manager.setEnabled({ id: 'db-kit', enabled: true })
  const [{ skillFolders, mcpServers: left }] = await readContributions(p.host)
  expect([skillFolders.length, left]).toEqual([1, {}])
})

test('a Claude Code plugin needs no manifest and no mcpServers wrapper', async () => {
  const p = managed({
    'tidy/.mcp.json': JSON.stringify({ lint: { command: '${CLAUDE_PLUGIN_ROOT}/lint', env: { KEY: '${KEY}' } } }),
    'tidy/skills/query/SKILL.md': SKILL,
    'tidy/commands/fix.md': 'Fix it.',
  })
  expect(await p.add('tidy')).toMatchObject({ kind: 'claude', state: 'enabled' })
  const [{ mcpServers, skillFolders }] = await readContributions(p.host)
  expect(mcpServers).toMatchObject({ lint: { command: `${p.cwd}/tidy/lint`, env: { KEY: '${KEY}' } } })
  expect(skillFolders).toEqual([`${p.cwd}/tidy/skills/query`])
})

test.each(['\n', '\r\n', '\r'])('a hand-typed plugin.json with %j line ends reads as a clean one', async end => {
  const lines = ['\ufeff// mine', `{ "$schema": "${schema('plugin')}",`, '"name": "kit", "description": "数据库", }']
  const p = managed({ 'kit/plugin.json': lines.join(end) })
  expect(await p.add('kit')).toMatchObject({ id: 'kit', description: '数据库', state: 'enabled' })
})

test.each([
  [manifest({ name: 'Db--Kit' }), /name: use up to 64/],
  ['{ "name": "kit" }', /\$schema/],
  ['{\n"name": "a",\n"name": "b" }', /plugin.json:3: the key "name" is given twice/],
  ['{\n“name”: "a" }', /plugin.json:2: not valid JSON/],
])('the manifest %j is refused with its cause', async (text, message) => {
  await expect(managed({ 'kit/plugin.json': text }).add('kit')).rejects.toThrow(message)
})

test('packages for Codex and Cursor, and a lone skill, are read, and a marketplace is named as one', async () => {
  const p = managed({
    'a/.codex-plugin/plugin.json': '{ "name": "for-codex", "skills": "./skills/" }',
    'a/plugin.json': '{ "name": "for-another" }',
    'a/skills/query/SKILL.md': SKILL,
    'b/.cursor-plugin/plugin.json': '{ "name": "for-cursor" }',
    'b/mcp.json': '{ "mcpServers": { "db": { "command": "db" } } }',
    'lone/SKILL.md': SKILL,
    'shop/.claude-plugin/marketplace.json': '{ "plugins": [{ "source": "./plugins/one" }] }',
  })
  for (const path of ['a', 'b', 'lone']) await p.add(path)
  expect(await readContributions(p.host)).toMatchObject([
    { id: 'for-codex', skillFolders: [`${p.cwd}/a/skills/query`] },
    { id: 'for-cursor', mcpServers: { db: { command: 'db' } } },
    { id: 'lone', skillFolders: [`${p.cwd}/lone`] },
  ])
  await expect(p.add('shop')).rejects.toThrow(/marketplace.*such as .\/plugins\/one/)
})

test('a running Host sees a package that is added meanwhile, and an overlay can turn one off', async () => {
  const p = managed({ 'kit/skills/query/SKILL.md': SKILL })
  const source = `export default { needs: ['packages', 'skills'], setup({ host, packages, skills }) {
    const has = async () => (await skills.list()).some(({ name }) => name === 'query')
    host.hooks.ready.tapPromise('test', async () => {
      host.stdout.write([await has(), await packages.add({ source: 'kit' }).then(has)].join())
      host.exit({ code: 0 })
    })
  } }`
  expect((await p.run(['run', ...p.plugin('front', source)])).stdout).toBe('false,true')

  const run = await p.turn(says('Done.'), p.patch([{ id: 'kit', disabled: true }]))
  expect(JSON.stringify(run.model.requests[0])).toMatch(/^(?!.*Query).*skill-creator/)
  p.write(`${p.home}/config.yml`, '- id: kit\n  disabled: true\n')
  expect(await p.manager.list()).toMatchObject([{ state: 'disabled', problem: expect.stringContaining('overlay') }])
})
