import { mkdirSync, readlinkSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { copyIgnored, withPathsMoved } from '../../kit/copy-ignored.ts'
import { isTestFile } from '../../lib/test-files.ts'
import { project } from '../support/project.ts'

test('tells tests from other files', () => {
  const tests = [
    'test/a.js',
    'a/b.spec.tsx',
    'a_test.go',
    'test_a.py',
    'conftest.py',
    'src/ParserTest.java',
    'App.Tests/A.cs',
  ]
  const others = ['src/Contest.java', 'latest.ts', 'testing.md', 'attest/a.rs', 'inspect.py', 'lib/test-command.ts']
  expect([...tests, ...others].filter(isTestFile)).toEqual(tests)
})

test('moves only whole mentions of the project', () => {
  const moved = withPathsMoved('/app/bin:/app2:/srv/app:"/app":/app/home/$&/x', { from: '/app', to: '/app/home/$&' })
  expect(moved).toBe('/app/home/$&/bin:/app2:/srv/app:"/app/home/$&":/app/home/$&/x')
})

test('a copied link leads into the copy if it led into the project, and otherwise to where it did', async () => {
  const p = project({ 'deps/file': 'x', 'deps/.git/HEAD': '', 'src/a': '' })
  const links = { near: '../src', absolute: join(p.cwd, 'src'), around: '../../workspace/src', outside: '../../user' }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(p.cwd, 'deps', name))
  utimesSync(join(p.cwd, 'deps/file'), 1000, 1000)
  const to = join(p.root, 'far/copy')
  mkdirSync(to, { recursive: true })
  await copyIgnored({ from: p.cwd, to, paths: ['deps/'] })
  const targets = Object.keys(links).map(name => readlinkSync(join(to, 'deps', name)))
  expect(targets).toEqual(['../src', '../src', '../src', p.userHome])
  expect(statSync(join(to, 'deps/file')).mtimeMs).toBe(1_000_000)
  expect([p.exists(join(to, 'src')), p.exists(join(to, 'deps/.git'))]).toEqual([false, false])
})
