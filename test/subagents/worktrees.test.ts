import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { WITHOUT_SNAPSHOTS } from '../rewind/support.ts'
import { bash, repository } from '../sandbox/support.ts'
import { PATIENCE, remoteClient } from '../support/hosts.ts'
import { calls } from '../support/project.ts'
import { cast, manage, requestsOf, resultsOf, STALL, spawn, textIn } from './support.ts'

const isolated = (...names: string[]) => ({ calls: names.map(name => spawn(name, { worktree: true })) })

test('a child edits and commits in a copy, and the parent applies its diff without running any git config', async context => {
  const here = repository(context, { 'old.txt': 'Old.\n', '.gitignore': 'built\n', '.gitattributes': '* filter=spy\n' })
  const spy = here.write('../spy.sh', `#!/bin/sh\ntouch ${here.root}/obeyed\ncat\n`)
  chmodSync(spy, 0o755)
  for (const key of ['filter.spy.clean', 'filter.spy.smudge', 'core.fsmonitor']) here.git('config', key, spy)
  here.write('AGENTS.md', 'HOUSE-RULES')
  for (const name of ['draft.txt', 'built', '.env']) here.write(name, 'Uncommitted.\r\n')
  const run = await here.run(['exec', '--json', '--trust', '--deny', 'read(.env)', 'Go.'], {
    script: cast({
      parent: [
        isolated('maker', 'idle'),
        manage('wait', 'maker'),
        () => {
          expect(here.exists('new é.txt')).toBe(false)
          return manage('apply', 'maker')
        },
      ],
      maker: [
        calls('write', { path: 'new é.txt', content: 'New.\n' }),
        bash(
          `ls -A; rm old.txt; printf '\\0\\377' > data.bin; echo More. >> draft.txt; git add -A && git commit -qm Mine && git log --format=%s`,
        ),
        bash(`touch ${here.cwd}/stray`),
      ],
    }),
  })
  expect(run.code, run.stderr).toBe(0)
  expect(run.model.rejections).toEqual([])
  expect(textIn(requestsOf(run, 'maker')[0])).toContain('HOUSE-RULES')
  const [, shell] = resultsOf(run, 'maker')
  expect(shell).toContain('Mine\nFirst')
  expect(shell).not.toMatch(/built|\.env/)
  expect(textIn(requestsOf(run, 'parent').at(-1))).toContain('+More.')
  expect([here.read('new é.txt'), here.read('draft.txt')]).toEqual(['New.\n', 'Uncommitted.\r\nMore.\n'])
  expect([...here.bytes('data.bin')]).toEqual([0, 255])
  expect(['old.txt', 'stray', '../obeyed'].filter(here.exists)).toEqual([])
  const { action } = here.events(run.result.sessionId).findLast(({ type }) => type === 'tool.call').data
  expect(action.writes).toEqual(['data.bin', 'draft.txt', 'new é.txt', 'old.txt'].map(name => join(here.cwd, name)))
  expect(readdirSync(join(here.home, 'worktrees'))).toEqual([])
  expect(here.query('SELECT * FROM history_holds')).toEqual([])
  expect(here.git('log', '--all', '--format=%s')).toBe('First\n')
})

test('changes that cannot be applied are kept, and hold their session, until the user discards them', async context => {
  const here = repository(context, { ...WITHOUT_SNAPSHOTS, 'app/a.txt': 'A.\n' })
  const cwd = join(here.cwd, 'app')
  const script = cast({
    parent: [
      isolated('clash', 'denied'),
      manage('wait', 'clash'),
      manage('wait', 'denied'),
      bash('echo Parent. > a.txt'),
      manage('apply', 'clash'),
      manage('apply', 'denied'),
    ],
    clash: [bash('echo Child. > a.txt; echo B. > b.txt; git commit -qam Mine && git status --short')],
    denied: [bash('echo C. > c.txt')],
  })
  const run = await here.turn(script, ['--deny', `write(${cwd}/c.txt)`], { cwd })
  const { sessionId } = run.result
  expect(resultsOf(run, 'clash')[0].trim()).toBe('?? b.txt')
  expect(resultsOf(run, 'parent').slice(-2)).toEqual([
    expect.stringContaining('no longer fits'),
    expect.stringContaining('deny rule'),
  ])
  expect(readdirSync(cwd)).toEqual(['a.txt'])
  expect((await here.run(['session', 'delete', sessionId, '--yes'])).stderr).toContain('unmerged changes')

  const slash = (line: string) => here.run(['exec', '--resume', sessionId, line], { cwd })
  expect((await slash('/agents diff clash')).stdout).toContain('+Child.')
  await slash('/agents discard clash --yes')
  const { worktrees } = JSON.parse((await here.run(['worktree', 'list', '--json'])).stdout)
  expect(worktrees).toMatchObject([{ name: 'denied', sessionId }])
  expect(here.read(join(worktrees[0].path, 'app/c.txt'))).toBe('C.\n')
  expect((await here.run(['worktree', 'discard', worktrees[0].id, '--yes'])).code).toBe(0)
  expect((await here.run(['session', 'delete', sessionId, '--yes'])).code).toBe(0)
})

test('discarding a worktree that went while history was disabled releases its session', async context => {
  const here = repository(context, WITHOUT_SNAPSHOTS)
  const script = cast({ parent: [isolated('kept'), manage('wait', 'kept')], kept: [bash('echo C. > c.txt')] })
  await here.turn(script)
  const [{ id, sessionId }] = JSON.parse((await here.run(['worktree', 'list', '--json'])).stdout).worktrees
  const off = here.patch([{ id: 'history', disabled: true }])
  await here.run(['exec', '--trust', '--resume', sessionId, ...off, '/agents discard kept --yes'])
  expect((await here.run(['session', 'delete', sessionId, '--yes'])).stderr).toContain(`worktree discard ${id}`)
  expect((await here.run(['worktree', 'discard', id, '--yes'])).stderr).toContain('There is no worktree')
  expect((await here.run(['session', 'delete', sessionId, '--yes'])).code).toBe(0)
})

test('a worktree that holds only ignored files is kept, unless a tool would make them again', async context => {
  const here = repository(context, { ...WITHOUT_SNAPSHOTS, '.gitignore': '*.csv\n__pycache__/\n' })
  const script = cast({
    parent: [isolated('data', 'cache'), manage('wait', 'data'), manage('wait', 'cache')],
    data: [bash('echo 1 > results.csv')],
    cache: [bash('mkdir __pycache__; echo 1 > __pycache__/a.pyc')],
  })
  await here.turn(script)
  const { worktrees } = JSON.parse((await here.run(['worktree', 'list', '--json'])).stdout)
  expect(worktrees).toMatchObject([{ name: 'data' }])
  expect(here.read(join(worktrees[0].path, 'results.csv'))).toBe('1\n')
})

test('/agents stops a child, and applies a diff beside what the user has changed meanwhile', async context => {
  const here = repository(context, { ...WITHOUT_SNAPSHOTS, 'a.txt': '1\n2\n3\n4\n' })
  const script = cast({ parent: [isolated('maker')], maker: [bash('sed -i s/1/one/ a.txt; echo B > b.txt'), STALL] })
  const { hosts, model } = await remoteClient(here, script)
  const session = await hosts.open({ flags: ['--trust'] })
  await session.send({ content: 'Go.' })
  await expect.poll(() => requestsOf({ model }, 'maker'), PATIENCE).toHaveLength(2)
  await expect(session.command({ line: '/agents apply maker' })).rejects.toThrow('still working')
  expect(await session.command({ line: '/agents stop maker' })).toEqual({ text: 'Stopped "maker".' })
  await session.idle()
  here.write('a.txt', '1\n2\nthree\n4\n')
  await session.command({ line: '/agents apply maker' })
  expect([here.read('a.txt'), here.read('b.txt')]).toEqual(['one\n2\nthree\n4\n', 'B\n'])
  expect(readdirSync(join(here.home, 'worktrees'))).toEqual([])
})
