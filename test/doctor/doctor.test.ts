import { closeSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { API_KEY, project, says } from '../support/project.ts'

async function doctor(p, env = {}) {
  const run = await p.run(['doctor', '--json'], { env })
  const { ok, findings } = JSON.parse(run.stdout)
  expect(run.code).toBe(ok ? 0 : 1)
  for (const { status, fix } of findings) expect(Boolean(fix)).toBe(status !== 'ok')
  const errors = findings.filter(({ status }) => status === 'error')
  return Object.fromEntries(errors.map(({ check, message, fix }) => [check, `${message} ${fix}`]))
}

test('a sound set-up passes, without a request and without showing the key', async () => {
  const run = await project().run(['doctor'])
  expect(run.code, run.stdout).toBe(0)
  for (const check of ['node', 'config', 'database', 'plugins', 'connections']) {
    expect(run.stdout).toMatch(new RegExp(`^ok +${check} `, 'm'))
  }
  expect(run.stdout).toMatch(/^(ok|warning) +sandbox /m)
  expect(run.stdout).not.toContain(API_KEY)
  expect(run.model.requests).toEqual([])
})

test('bad config, a missing plugin and a missing key are each named, and no plugin is run', async () => {
  const p = project()
  const ran = join(p.root, 'ran')
  p.write(join(p.home, 'mine.mjs'), `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(ran)}, '')`)
  const insert = ['mine', 'gone'].map(id => ({ id, name: `./${id}.mjs` }))
  p.write(join(p.home, 'config.yml'), JSON.stringify([{ id: 'shell', config: { timeot: 1 } }, { insert }]))
  expect(await doctor(p, { DEEPSEEK_API_KEY: undefined })).toEqual({
    config: expect.stringContaining('timeot'),
    plugins: expect.stringContaining('gone.mjs does not exist'),
    connections: expect.stringContaining('DEEPSEEK_API_KEY'),
  })
  expect(p.exists(ran)).toBe(false)
})

test('a disabled row that others need is named', async () => {
  const p = project()
  p.write(join(p.home, 'config.yml'), '- id: tools\n  disabled: true\n')
  expect(await doctor(p)).toEqual({ plugins: expect.stringContaining('"tools"') })
})

test('with unreadable config and damage deep in the database, it reports both and changes neither', async () => {
  const p = project()
  const { sessionId } = (await p.turn([says('Hi.')])).result
  const [{ rootpage }] = p.query("SELECT rootpage FROM sqlite_schema WHERE name = 'events'")
  const file = join(p.home, 'state.sqlite3')
  const descriptor = openSync(file, 'r+')
  writeSync(descriptor, Buffer.alloc(4096, 'x'), 0, 4096, (rootpage - 1) * 4096)
  closeSync(descriptor)
  const before = p.bytes(file)
  p.write(join(p.home, 'config.yml'), '- id: [shell\n')
  expect(await doctor(p)).toEqual({
    config: expect.stringContaining('config.yml'),
    database: expect.stringContaining('dscode restore'),
  })
  const exported = await p.run(['session', 'export', sessionId])
  expect(exported).toMatchObject({ code: 1, stderr: expect.stringContaining('dscode restore') })
  expect(p.bytes(file).equals(before)).toBe(true)
})

test("a trusted project's overlay is checked too", async () => {
  const p = project({ '.dscode/config.yml': '- id: shell\n  config: { timeoutSeconds: soon }\n' })
  await p.turn([])
  expect(await doctor(p)).toEqual({ project: expect.stringMatching(/\.dscode\/config\.yml.*timeoutSeconds/s) })
})

test('a check that cannot be made is named once', async () => {
  const p = project()
  p.write(`${p.home}/config.yml`, '[')
  const { stdout } = await p.run(['doctor'])
  expect(stdout.match(/unused +Not checked/g)).toHaveLength(1)
})
