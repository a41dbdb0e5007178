import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { unitFor } from '../../plugins/service/unit.ts'
import { API_KEY, project } from '../support/project.ts'
import { completes, startService } from '../support/service.ts'

const PATIENT = { timeout: 30_000 }

function place() {
  const here = project()
  return {
    ...here,
    create: name =>
      here.run(['automation', 'create', name, '--trust', '--prompt', 'Go.', '--interval-seconds', '3600']),
    makeDue: () => here.query('UPDATE automations SET next_at = ?', Date.now() - 5000),
    statuses: () => here.query('SELECT status FROM automation_runs ORDER BY seq').map(({ status }) => status),
  }
}

test('fires schedules, and recovers from SIGKILL with no run lost or doubled', async () => {
  const here = place()
  const { create, makeDue, statuses, query, run, write } = here
  for (const name of ['first', 'second']) await create(name)
  write(join(here.home, 'config.yml'), '- { id: automations, config: { maxConcurrent: 1 } }')
  const crashing = await startService(here, { script: { end: 'stall' } })
  makeDue()
  await expect.poll(() => crashing.model.requests.length, PATIENT).toBe(1)
  await expect.poll(() => query('SELECT 1 FROM history_holds').length, PATIENT).toBe(1)
  expect(statuses()).toEqual(['running', 'queued'])
  process.kill(crashing.pid, 'SIGKILL')
  await expect.poll(() => query('SELECT id FROM sessions WHERE owner NOT NULL'), PATIENT).toEqual([])

  await startService(here, { script: completes })
  await expect.poll(statuses, PATIENT).toEqual(['interrupted', 'completed'])
  expect(query('SELECT id FROM sessions')).toHaveLength(2)
  expect((await run(['service', 'stop'])).code).toBe(0)
  expect((await run(['service', 'status'])).code).toBe(3)
  expect((await run(['service', 'logs'])).stdout).toMatch(/"first": interrupted.*"second": completed.*service stopped/s)
})

test('there is one for each home, and it says which key it cannot see', async () => {
  const here = place()
  const [a, b] = await Promise.all([1, 2].map(() => startService(here, { env: { DEEPSEEK_API_KEY: undefined } })))
  expect(a.pid).toBe(b.pid)
  expect(await here.run(['service', 'run'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('already running'),
  })
  expect((await here.create('job')).stderr).toContain('The service cannot see DEEPSEEK_API_KEY')
})

test('overlays add rows and replace the runner, a restart keeps them, and stopping interrupts its runs', async () => {
  const here = place()
  const name = here.write(
    '../queue.mjs',
    `export default { provides: ['runner'], setup: () => ({ runner: {
    start: ({ signal }) => new Promise(end => signal.addEventListener('abort', () => end({ status: 'interrupted', tokens: 7 }))),
  } }) }`,
  )
  here.write(join(here.home, 'config.yml'), JSON.stringify([{ insert: [{ id: 'queue', name }] }]))
  const greeter = here.write(
    '../greeter.mjs',
    `export default { needs: ['service'], setup({ service }) { service.log('Greetings.') } }`,
  )
  const patch = here.patch([{ id: 'runner', disabled: true }, { insert: [{ id: 'greeter', name: greeter }] }])
  await here.create('job')
  here.makeDue()
  await startService(here, {}, patch)
  await expect.poll(here.statuses, PATIENT).toEqual(['running'])
  const { stdout } = await here.run(['service', 'restart', '--json'])
  expect(JSON.parse(stdout)).toMatchObject({ running: true, patches: [patch[1]] })
  expect(here.query('SELECT status, tokens FROM automation_runs')).toEqual([{ status: 'interrupted', tokens: 7 }])
  expect(here.read(join(here.home, 'logs/service.log'))).toContain('Greetings.')
})

test('a start that fails says why', async () => {
  const here = place()
  const { code, stderr } = await here.run([
    'service',
    'start',
    ...here.patch([{ id: 'automations', config: { maxConcurrent: 0 } }]),
  ])
  expect([code, stderr]).toEqual([1, expect.stringMatching(/did not start.*maxConcurrent/s)])
})

test('install writes a unit with no secret in it, and uninstall takes it away', async () => {
  const { run, userHome, home } = place()
  const { file } = JSON.parse((await run(['service', 'install', '--json'])).stdout)
  expect(file.startsWith(userHome)).toBe(true)
  expect(readFileSync(file, 'utf8')).toContain(home)
  expect(readFileSync(file, 'utf8')).not.toContain(API_KEY)
  await run(['service', 'uninstall'])
  expect(existsSync(file)).toBe(false)
  expect(readdirSync(userHome, { recursive: true }).filter(path => String(path).includes('dscode'))).toEqual([])
})

test('odd paths stay paths in both kinds of unit', () => {
  const wanted = { home: '/a b/100%/"q"', command: ['/bin/node', '/x/$y/<&>'] }
  const { text } = unitFor({ ...wanted, platform: 'linux' })
  expect(text).toContain('ExecStart="/bin/node" "/x/$$y/<&>"\nEnvironment="DSCODE_HOME=/a b/100%%/\\"q\\""')
  expect(unitFor({ ...wanted, platform: 'darwin' }).text).toContain('<string>/x/$y/&#60;&#38;&#62;</string>')
})
