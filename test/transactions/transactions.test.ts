import { join } from 'node:path'
import { expect, test } from 'vitest'
import { conversation, shell, treeAt } from '../rewind/support.ts'
import { cast, manage, spawn } from '../subagents/support.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, project } from '../support/project.ts'
import { CHANGERS, faultAt, filesOf, journals, nextStart } from './support.ts'

test('an apply that an ignored folder is in the way of changes nothing, and works once that has gone', async () => {
  const p = project({ '.gitignore': 'build/\n', 'build/out': 'built\n', 'a.js': 'a\n', 'b.js': 'b\n' })
  shell(p, 'git init -q; git add -A; git commit -qm First; echo uncommitted >> a.js')
  const before = filesOf(p)
  const { say } = conversation(p)
  const parent = [{ calls: [spawn('maker', { worktree: true })] }, manage('wait', 'maker'), manage('apply', 'maker')]
  const maker = [calls('bash', { command: 'echo child | tee -a a.js b.js build' })]
  const { toolResults } = await say('Delegate', cast({ parent, maker }))
  expect(toolResults.at(-1)).toMatchObject({
    ok: false,
    output: expect.stringMatching(/build\/out.*No file was changed/),
  })
  expect(filesOf(p)).toEqual(before)

  shell(p, 'rm -r build')
  expect((await say('/agents apply maker')).code).toBe(0)
  expect(['a.js', 'build'].map(p.read)).toEqual(['a\nuncommitted\nchild\n', 'child\n'])
})

test.for(Object.keys(CHANGERS))('on a full disk, %s changes nothing', async (name, context) => {
  requireProgram(context, 'bwrap', ['--dev-bind', '/', '/', '--size', '4096', '--tmpfs', '/tmp', 'true'])
  const { p, run } = await CHANGERS[name]()
  const before = filesOf(p)
  shell(p, 'cp -a . ../source')
  const fill = 'head -c 65536 /dev/zero > spare; cat /dev/zero > filler 2>/dev/null; rm spare'
  const script = `cd "$PWD"; cp -a ../source/. .; ${fill}; "$@"; rm filler; cp -a . ../result`
  const { stdout, stderr } = await run({
    before: `exec bwrap --dev-bind / / --size 2000000 --tmpfs "$PWD" sh -c '${script}' sh "$@"`,
  })
  expect(stdout + stderr).toMatch(/ENOSPC.*No file was changed. Free some space/)
  expect(treeAt(join(p.root, 'result'))).toEqual(before)
  expect(journals(p)).toEqual([])
})

test('the start after a kill takes the change back, and keeps what the user has written since', async () => {
  const { p, run } = await CHANGERS.rewind()
  const before = filesOf(p)
  await run({ env: faultAt(p, 'kill', 19).env })
  expect([p.read('a.txt'), p.exists('toFile/c.txt')]).toEqual(['a\n', false])
  p.write('a.txt', 'mine\n')
  const { stderr, notices } = await nextStart(p)
  const said = stderr + notices.join()
  expect(said).toMatch(/stopped during a rewind.*taken back.*a.txt has been changed since/)
  expect(filesOf(p)).toEqual({ ...before, 'a.txt': '100644 mine\n' })
  expect(p.read(/before is in (\S+)\./.exec(said)[1])).toBe('A\n')
})

test('a rewind from a script says that an earlier one was taken back', async () => {
  const { p, run } = await CHANGERS.rewind()
  await run({ env: faultAt(p, 'kill', 19).env })
  const [{ id }] = p.query('SELECT id FROM sessions')
  const { stderr } = await p.run(['session', 'rewind', id])
  expect(stderr.match(/stopped during a rewind/g)).toHaveLength(1)
})
