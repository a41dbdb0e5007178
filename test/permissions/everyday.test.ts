import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repository, unattended } from '../sandbox/support.ts'
import { calls, project, says } from '../support/project.ts'

test("a rule that names no tool earns a warning, and Claude Code's names work", async () => {
  const here = project()
  const rules = [
    'Bash(echo:*)',
    'WebFetch(domain:example.com)',
    'Task',
    'escalate',
    'host(a.test)',
    'gr*',
    'bahs(rm *)',
  ]
  const flags = [
    ...rules.flatMap(rule => ['--deny', rule]),
    ...here.patch([{ id: 'permissions', config: { allow: ['wirte'] } }]),
  ]
  const run = await here.turn(
    [calls('bash', { command: 'echo hi' }), calls('spawn_agent', { name: 'a', task: 'b' }), says('Done.')],
    flags,
  )
  const warnings = run.notices.filter(text => text.includes('no known tool'))
  expect(warnings).toEqual([
    expect.stringContaining('allow rule wirte'),
    expect.stringContaining('deny rule bahs(rm *)'),
  ])
  expect(run.toolResults.map(({ output }) => /deny rule (\S+)/.exec(output)?.[1])).toEqual(['Bash(echo:*)', 'Task'])
})

test('after the third denial in a row, the rest of the reply does not run', async () => {
  const here = project({ 'open.txt': 'OPEN' })
  const reads = ['a.key', 'b.key', 'c.key', 'open.txt'].map(path => ({ name: 'read', arguments: { path } }))
  const run = await here.turn(
    [{ calls: [...reads, { name: 'write', arguments: { path: 'new.txt', content: 'x' } }] }],
    ['--deny', 'read(*.key)'],
  )
  expect(run.code).toBe(3)
  expect(run.toolResults.map(({ output }) => output.includes('did not run'))).toEqual([false, false, false, true, true])
  expect(here.exists('new.txt')).toBe(false)
})

test('git works unasked from a subfolder, and the rest of the repository stays as it is', async context => {
  const here = repository(context, { 'app/a.txt': 'A.\n' })
  here.write('.env', 'SECRET')
  const config = here.read('.git/config')
  const tries = ['.git/hooks/pre-commit', '.git/config', '.git/commondir', 'README.md'].map(
    path => `echo x >> ../${path}`,
  )
  here.write('app/tries.sh', `${tries.join('\n')}\ncat ../.env`)
  here.write('.git/info/exclude', '.env\ntries.sh\n')
  const { outputs } = await unattended(
    here,
    ['echo B. > b.txt; git status --short', 'git add -A && git commit -qm Second', 'sh tries.sh'],
    here.patch([{ id: 'permissions', config: { denyRead: ['.env'] } }]),
    { cwd: join(here.cwd, 'app') },
  )
  expect(outputs[0]).toBe('?? b.txt')
  expect(outputs[2]).not.toContain('SECRET')
  expect(here.git('show', '--name-status', '--format=%s')).toBe('Second\n\nA\tapp/b.txt\n')
  expect([here.read('.git/config'), here.read('README.md')]).toEqual([config, 'Hello.\n'])
  expect(['.git/hooks/pre-commit', '.git/commondir'].filter(here.exists)).toEqual([])
})
