import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { meeting, STALL } from '../subagents/support.ts'
import { project } from '../support/project.ts'
import {
  after,
  attempts,
  BROKEN,
  bash,
  DONE,
  FIX,
  GIVE_UP,
  loop,
  repository,
  statusesOf,
  worktreesOf,
} from './support.ts'

test('applies the smallest passing diff that left the tests alone, keeps the others, and can be rewound', async () => {
  const p = repository()
  const script = attempts(
    [bash(`${FIX}; seq 9 > notes.txt`), DONE],
    [bash(': > test/add.js'), DONE],
    [bash(FIX), GIVE_UP],
    [bash('echo 1 > add.js'), DONE, GIVE_UP],
  )
  const run = await p.run(loop(4), { script })
  expect(run.code, run.stderr).toBe(0)
  expect(statusesOf(run)).toEqual(['passed', 'passed', 'passed', 'failed'])
  expect(run.records.filter(({ type }) => type === 'result')).toHaveLength(1)
  expect(run.result).toMatchObject({ reason: 'completed', changedFiles: ['add.js'], text: 'Answer of 3.' })
  const [first, second, third] = run.result.attempts
  expect(second.changedTests).toEqual(['test/add.js'])
  expect(third).toMatchObject({ applied: true, changedLines: 2 })
  const inputTokens = run.result.attempts.reduce((sum, { usage }) => sum + usage.inputTokens, 0)
  expect(inputTokens).toBeGreaterThan(0)
  expect(run.result.usage.inputTokens).toBe(inputTokens)
  expect(p.git('status', '--short')).toBe(' M add.js\n')

  const worktrees = await worktreesOf(p)
  expect(worktrees.map(({ name }) => name)).toEqual(['attempt-1', 'attempt-2', 'attempt-4'])
  expect((await p.run(['worktree', 'diff', first.worktree])).stdout).toContain('+++ b/notes.txt')

  const again = await p.run(loop(2, ['--resume', run.result.sessionId]))
  expect([again.code, again.stderr]).toEqual([1, expect.stringContaining('cannot go with --resume')])
  const rewound = await p.run(['exec', '--resume', run.result.sessionId, '/rewind 1 files --yes'])
  expect(p.read('add.js'), rewound.stdout + rewound.stderr).toBe(BROKEN)
  expect((await p.run(['worktree', 'apply', first.worktree])).code).toBe(0)
  expect(p.git('status', '--short')).toBe(' M add.js\n?? notes.txt\n')
})

test('warns when the winner changed how the tests run, which still beats doing nothing', async () => {
  const p = repository({ 'package.json': '{\n"scripts": {\n"test": "node test/add.js"\n}\n}\n' })
  const script = attempts([GIVE_UP], [bash('sed -i "s|node test/add.js|true|" package.json'), DONE])
  const run = await p.run(loop(2, [], 'npm test'), { script })
  expect(run.code).toBe(0)
  expect(run.stderr).toContain('WARNING: attempt 2 changed the tests that judged it: package.json')
})

test('a change after the claim is tested again, and with no pass the workspace is untouched', async () => {
  const p = repository()
  const run = await p.run(loop(2), { script: attempts([bash(FIX), DONE, bash('echo 1 > add.js')], [GIVE_UP]) })
  expect([run.code, run.result.reason, statusesOf(run)]).toEqual([3, 'blocked', ['failed', 'failed']])
  expect(p.git('status', '--short')).toBe('')
})

test('exits 1 if the provider failed them all', async () => {
  const p = repository()
  const run = await p.run(loop(2), { script: { error: { status: 401 } } })
  expect([run.code, statusesOf(run)]).toEqual([1, ['error', 'error']])
  expect(readdirSync(join(p.home, 'worktrees'))).toEqual([])
})

test('--first stops the rest, and merges with what the user changed meanwhile', async () => {
  const p = repository({ 'list.txt': 'a\nb\nc\nd\ne\n' })
  const meanwhile = after(() => p.write('list.txt', 'a\nb\nc\nd\nE\n'), DONE)
  const script = attempts([STALL], [bash(`${FIX}; sed -i s/a/A/ list.txt`), meanwhile])
  const run = await p.run(loop(2, ['--first']), { script })
  expect([run.code, statusesOf(run)]).toEqual([0, ['stopped', 'passed']])
  expect(p.read('list.txt')).toBe('A\nb\nc\nd\nE\n')
})

test.each([
  ['a conflict', 'notes.txt', [], true],
  ['an instruction file', 'AGENTS.md', [], false],
  ['a deny rule', 'notes.txt', ['--deny', 'write(WORKSPACE/notes.txt)'], false],
])('after %s nothing is applied, and the winner is kept', async (_, file, flags, conflicts) => {
  const p = repository({ 'make.js': `require("fs").writeFileSync("${file}", "new")` })
  const meanwhile = after(() => conflicts && p.write('add.js', 'mine\n'), DONE)
  const args = flags.map(flag => flag.replace('WORKSPACE', p.cwd))
  const run = await p.run(loop(1, args), { script: attempts([bash(`${FIX}; node make.js`), meanwhile]) })
  expect(run.code).toBe(3)
  expect(run.result.error).toContain('Attempt 1 passed, but was not applied.')
  expect([p.exists(file), p.read('add.js')]).toEqual([false, conflicts ? 'mine\n' : BROKEN])
  expect((await p.run(['worktree', 'diff', run.result.attempts[0].worktree])).stdout).toContain('a + b')
})

test('one budget covers them all, and what passes when it has run out is applied', async () => {
  const p = repository()
  const usage = { prompt_tokens: 600, completion_tokens: 1 }
  const bothAsked = meeting()
  let asked = 0
  const together = () => (++asked === 2 ? bothAsked.arrive : bothAsked.after)(undefined)()
  const script = attempts(
    [after(together, { ...bash(FIX), usage })],
    [after(together, { ...bash('echo 1 > add.js'), usage })],
  )
  const run = await p.run(loop(2, ['--token-budget', '1000']), { script })
  expect([run.code, statusesOf(run), run.model.requests.length]).toEqual([0, ['passed', 'failed'], 2])
  expect(run.result.attempts[1].reason).toContain('token budget')
})

test('at --timeout, one that has passed is applied', async () => {
  const p = repository()
  const run = await p.run(loop(2, ['--timeout', '8']), { script: attempts([STALL], [bash(FIX), DONE]) })
  expect([run.code, statusesOf(run)]).toEqual([0, ['stopped', 'passed']])
  expect(p.read('add.js')).toContain('a + b')
})

test.each(['SIGINT', 'SIGKILL'] as const)('%s leaves the workspace untouched and the work kept', async signal => {
  const p = repository()
  const changed = meeting()
  const script = attempts([bash(FIX), DONE], [bash('echo half > half.txt'), changed.arrive(STALL)])
  const { child, output, finished } = await p.start(loop(2), { script })
  await changed.after(undefined)()
  await expect.poll(() => output.stderr, { timeout: 20_000 }).toContain('Attempt 1 passed')
  child.kill(signal)
  const run = await finished
  if (signal === 'SIGINT') expect([run.code, statusesOf(run)]).toEqual([130, ['passed', 'stopped']])
  expect(p.git('status', '--short')).toBe('')
  const worktrees = await worktreesOf(p)
  expect((await p.run(['worktree', 'diff', worktrees[1].id])).stdout).toContain('+half')
  expect((await p.run(['worktree', 'apply', worktrees[0].id])).code).toBe(0)
  expect(p.read('add.js')).toContain('a + b')
})

test.each([
  [['--attempts', '2'], 'needs a command'],
  [['--first', '--test-cmd', 'true'], 'Add --attempts'],
  [['--attempts', '17', '--test-cmd', 'true'], 'up to 16'],
  [['--attempts', '2', '--test-cmd', 'true'], 'Add --trust'],
  [['--attempts', '2', '--test-cmd', 'true', '--trust'], 'git init'],
])('refuses %j before any request', async (flags, message) => {
  const run = await project().run(['loop', 'Fix it.', ...flags])
  expect(run.stderr).toContain(message)
  expect([run.code, run.model.requests.length]).toEqual([1, 0])
})
