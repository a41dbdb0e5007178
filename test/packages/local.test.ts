import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { remoteClient } from '../support/hosts.ts'
import { calls, says } from '../support/project.ts'
import { managed, toolPlugin } from './support.ts'

const MARK = "import { writeFileSync } from 'node:fs'; writeFileSync(new URL('ran', import.meta.url), '')"

test('a local plugin is added without running, configured, and removed with its settings', async () => {
  const p = managed({ 'greet.mjs': toolPlugin('greet', 'config.word', MARK) })
  const added = await p.run(['plugin', '--workspace', p.cwd, 'add', 'greet.mjs', '--json'])
  expect(JSON.parse(added.stdout)).toMatchObject({ id: 'greet', state: 'enabled', path: `${p.cwd}/greet.mjs` })
  p.write(`${p.home}/config.yml`, '# mine\n- id: shell\n  config: { timeoutSeconds: 9 }\n')
  expect((await p.run(['config', 'set', 'greet.word', 'hi'])).code).toBe(0)
  expect((await p.run(['plugin', 'list'])).stdout).toMatch(/^greet {2}enabled/)
  const rows = parse((await p.run(['host', '--dump-config'])).stdout)
  expect(rows.find(row => row.id === 'greet')).toMatchObject({ optional: true, config: { word: 'hi' } })
  expect(p.exists('ran')).toBe(false)

  expect((await p.turn([calls('greet', {}), says('Done.')])).toolResults).toMatchObject([{ output: 'hi' }])

  const unconfirmed = await p.run(['plugin', 'remove', 'greet'])
  expect(unconfirmed).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') })
  expect((await p.run(['plugin', 'remove', 'greet', '--yes'])).code).toBe(0)
  expect(p.exists('greet.mjs')).toBe(true)
  expect(p.read(`${p.home}/config.yml`)).toBe('# mine\n- id: shell\n  config: { timeoutSeconds: 9 }\n')
  expect(await p.manager.list()).toEqual([])
})

test('a change, even to an import, keeps a plugin off whatever overlays say, unless it is --dev', async () => {
  const p = managed({
    'pinned.mjs': toolPlugin('pinned', 'word', "import { word } from './word.mjs'"),
    'loose.mjs': toolPlugin('loose', 'word', "import { word } from './word.mjs'"),
    'word.mjs': "export const word = 'old'",
  })
  await p.add('pinned.mjs')
  await p.run(['plugin', 'add', 'loose.mjs', '--dev'])
  p.write('word.mjs', "export const word = 'new'")
  const script = [calls('pinned', {}), calls('loose', {}), says('Done.')]
  const run = await p.turn(script, p.patch([{ id: 'pinned', disabled: false }]))
  expect(run.toolResults).toMatchObject([{ ok: false }, { output: 'new' }])
  expect(run.notices.join()).toContain('dscode plugin enable pinned')

  await p.run(['plugin', 'enable', 'pinned'])
  await p.run(['plugin', 'disable', 'loose'])
  expect((await p.turn(script)).toolResults).toMatchObject([{ output: 'new' }, { ok: false }])
})

test('each bad plugin is named and skipped, and the rest load', async () => {
  const bad = {
    outdated: "import { gone } from 'dscode/plugin'; export default gone",
    missing: '',
    throws: "export default { setup() { throw new Error('boom') } }",
    hangs: 'export default { setup: () => new Promise(() => {}) }',
    circular: "export default { needs: ['loop'], provides: ['loop'], setup() {} }",
  }
  const p = managed()
  for (const [id, source] of Object.entries({ ...bad, good: toolPlugin('good', "'ok'") })) {
    p.write(`${id}.mjs`, source)
    await p.add(`${id}.mjs`)
  }
  rmSync(`${p.cwd}/missing.mjs`)
  const run = await p.run(['exec', '--json', ...p.patch([{ id: 'hangs', startSeconds: 0.5 }]), '/plugins'])
  expect(run.code).toBe(0)
  for (const id of Object.keys(bad)) {
    expect(run.notices.join()).toContain(`plugin "${id}"`)
    expect(run.stdout).toMatch(new RegExp(`${id} {2}(failed|broken)`))
  }
  expect(run.stdout).toContain('good  running')

  p.write(`${p.home}/config.yml`, '- id: [')
  expect((await p.run(['plugin', 'remove', 'missing', '--yes'])).code).toBe(0)
  expect(await p.manager.list()).toHaveLength(5)
})

test('a damaged list of plugins stops no start, and is not overwritten', async () => {
  const p = managed({ 'a.mjs': toolPlugin('a', "''") })
  p.write(`${p.home}/plugins.json`, '{"version":')
  p.write(`${p.home}/config.yml`, '- id: a\n  config: { n: 1 }\n')
  const run = await p.turn([says('Fine.')])
  expect(run.code).toBe(0)
  expect(run.notices.join()).toContain('plugins.json is damaged')
  await expect(p.add('a.mjs')).rejects.toThrow('plugins.json is damaged')
})

test('what cannot be added is refused with the fix', async () => {
  const p = managed({ 'exec.mjs': '', 'a.mjs': '', 'b/a.mjs': '', 'notes.txt': '', 'empty/x.txt': '', '工具.mjs': '' })
  await p.add('a.mjs')
  await expect(p.add('a.mjs')).rejects.toThrow('already added')
  for (const path of ['exec.mjs', 'b/a.mjs', '工具.mjs']) await expect(p.add(path)).rejects.toThrow('--id')
  for (const path of ['notes.txt', 'empty']) await expect(p.add(path)).rejects.toThrow('Found no plugin')
  await expect(async () => p.manager.add({ source: 'typo.mjs' })).rejects.toThrow('There is nothing at')
  await expect(p.manager.update({ id: 'a' })).rejects.toThrow('plugin enable a')
  await expect(p.manager.remove({ id: 'b' })).rejects.toThrow('Choose one of: a.')
  expect(await p.add('exec.mjs', { id: 'mine' })).toMatchObject({ id: 'mine' })
})

test("a detached Host runs an added plugin, and starts although config.yml configures exec's row", async () => {
  const p = managed({ 'greet.mjs': toolPlugin('greet', "'hi'") })
  await p.add('greet.mjs')
  p.write(`${p.home}/config.yml`, '- id: exec\n  config: { quiet: true }\n')
  const { hosts } = await remoteClient(p)
  const session = await hosts.open({ cwd: p.cwd })
  expect((await session.command({ line: '/plugins' })).text).toContain('greet  running')
  await session.close()
})
