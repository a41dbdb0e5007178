import { expect, test } from 'vitest'
import { project } from '../support/project.ts'

const NO_KEY = { env: { DEEPSEEK_API_KEY: undefined } }
const LATE = `export default { needs: ['agent', 'tools'], setup({ agent, tools }) {
  console.log('noise')
  agent.hooks.turnStart.tap('late', () => void tools.add({
    name: 'late', description: 'Found late.', parameters: { type: 'object' }, effect: 'network', run: () => 'done' }))
} }`

test('tool list needs no key, has the tools that are found late, and leaves no session', async () => {
  const p = project()
  const args = ['tool', '--workspace', p.cwd, 'list', '--json', ...p.plugin('late', LATE)]
  const run = await p.run(args, { ...NO_KEY, cwd: p.root })
  expect(JSON.parse(run.stdout).map(tool => tool.name)).toEqual(expect.arrayContaining(['read', 'late']))
  expect(p.query('SELECT * FROM sessions')).toEqual([])
})

test('tool call takes the real pipeline, and asks no model', async () => {
  const p = project({ 'a.txt': 'inside\n' })
  const call = (...args: string[]) =>
    p.run(['tool', 'call', ...args, '--trust', '--workspace', p.cwd, ...p.plugin('late', LATE)], {
      ...NO_KEY,
      cwd: p.root,
    })
  expect(await call('read', '{"path":"a.txt"}')).toMatchObject({ code: 0, stdout: expect.stringContaining('inside') })
  expect(await call('read', '{"path":1}')).toMatchObject({ code: 1, stdout: expect.stringContaining('path') })
  const denied = await call('late', '--json')
  expect(denied.code).toBe(1)
  expect(JSON.parse(denied.stdout)).toMatchObject({ ok: false, denied: expect.stringContaining('--approve-all') })
  expect(await call('late', '--approve-all')).toMatchObject({ code: 0, stdout: 'done\n', model: { requests: [] } })
})
