import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, type TestContext, test } from 'vitest'
import { project, says } from '../support/project.ts'
import { startGitServer, startPostgres } from './support.ts'
import { queueIn, standInWorker } from './users.ts'

const lines = (changes: Record<number, string> = {}) =>
  Array.from({ length: 20 }, (_, at) => `${changes[at] ?? `line ${at}`}\n`).join('')
const creating = (path: string, mode = '100644', text = 'new') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${text}\n`

async function setUp(context: TestContext, files: Record<string, string | Buffer>) {
  const postgres = await startPostgres(context)
  const { checkout, url, commit, folder } = (await startGitServer()).repository('app', files)
  let result = {}
  const engine = await standInWorker(postgres, async () => result)

  async function jobWith(patch: string | Buffer, more = {}, repo = url) {
    result = { status: 'completed', detail: 'Done.', base: commit, patch: Buffer.from(patch), ...more }
    const [job] = await engine.submit([{ request: { repo, goal: 'go', options: {} } }])
    return (await engine.follow(job.id)).id
  }

  /** What git itself writes for those changes to another clone. */
  function patchOf(change: (clone: ReturnType<typeof project>) => void) {
    const clone = project()
    clone.git('clone', folder, '.')
    change(clone)
    clone.git('add', '--all')
    return execFileSync('git', ['diff', '--cached', '--binary', '--no-renames'], { cwd: clone.cwd, env: clone.env })
  }
  return { checkout, jobWith, patchOf, queue: queueIn(checkout, postgres) }
}

test('every kind of change is merged with local ones, once, and the index is left alone', async context => {
  const files = { 'a.txt': lines(), 'old.txt': lines({ 9: 'old' }), 'gone/x': 'x\n', 'run.sh': 'true\n' }
  const { checkout, jobWith, patchOf, queue } = await setUp(context, files)
  const binary = Buffer.from([0, 255, 13, 10, 1])
  const patch = patchOf(clone => {
    clone.write('a.txt', lines({ 0: 'theirs' }))
    clone.git('mv', 'old.txt', 'new name.txt')
    clone.git('rm', 'gone/x')
    clone.write('img/é.bin', binary)
    clone.write('latin.txt', Buffer.from('caf\xe9\n', 'latin1'))
    chmodSync(join(clone.cwd, 'run.sh'), 0o755)
    symlinkSync('a.txt', join(clone.cwd, 'link'))
  })
  const id = await jobWith(patch, { status: 'blocked', detail: 'Stuck.' })
  await queue(['show', id, '--patch'], { before: 'exec >../printed' })
  expect(checkout.bytes('../printed')).toEqual(patch)

  checkout.write('a.txt', lines({ 0: 'mine' }))
  const clash = await queue(['apply', id])
  expect(clash).toMatchObject({ code: 1, stderr: expect.stringMatching(/nothing was changed.\n {2}a.txt\n/) })
  expect(checkout.git('status', '--porcelain')).toBe(' M a.txt\n')

  checkout.write('a.txt', lines({ 19: 'staged' }))
  checkout.git('add', 'a.txt')
  checkout.write('old.txt', lines({ 9: 'old', 19: 'mine' }))
  const index = checkout.bytes('.git/index')
  expect(await queue(['apply', id])).toMatchObject({ code: 0, stderr: expect.stringContaining('goal was not met') })
  expect(checkout.read('a.txt')).toBe(lines({ 0: 'theirs', 19: 'staged' }))
  expect(checkout.read('new name.txt')).toBe(lines({ 9: 'old', 19: 'mine' }))
  expect(checkout.bytes('img/é.bin')).toEqual(binary)
  expect([checkout.exists('old.txt'), checkout.exists('gone')]).toEqual([false, false])
  expect(statSync(join(checkout.cwd, 'run.sh')).mode & 0o100).toBe(0o100)
  expect(readlinkSync(join(checkout.cwd, 'link'))).toBe('a.txt')
  expect(checkout.bytes('.git/index')).toEqual(index)
})

test("a second apply says so, line endings follow the checkout, and a rename spares the user's file", async context => {
  const files = { '.gitattributes': '*.bat text eol=crlf\n', 'a.bat': lines().replaceAll('\n', '\r\n'), b: lines() }
  const { checkout, jobWith, patchOf, queue } = await setUp(context, files)
  const id = await jobWith(
    patchOf(clone => {
      clone.write('a.bat', lines({ 3: 'theirs' }))
      clone.git('mv', 'b', 'c')
      clone.write('c', lines({ 0: 'moved' }))
    }),
  )
  checkout.write('c', 'my only copy\n')
  expect((await queue(['apply', id])).code).toBe(1)
  expect(checkout.read('c')).toBe('my only copy\n')
  rmSync(join(checkout.cwd, 'c'))

  checkout.write('b', lines({ 19: 'mine' }))
  expect((await queue(['apply', id, '--json'])).json).toMatchObject({ files: ['a.bat', 'b', 'c'] })
  expect(checkout.read('a.bat')).toBe(lines({ 3: 'theirs' }).replaceAll('\n', '\r\n'))
  expect(await queue(['apply', id])).toMatchObject({ code: 0, stdout: expect.stringContaining('here already') })
  expect(checkout.read('c')).toBe(lines({ 0: 'moved', 19: 'mine' }))
})

test('a patch that reaches beyond the files of its own repository changes nothing', async context => {
  const { checkout, jobWith, queue } = await setUp(context, { 'a.txt': 'a\n' })
  const outside = join(checkout.root, 'outside')
  mkdirSync(outside)
  symlinkSync(outside, join(checkout.cwd, 'out'))
  const first = creating('0-harmless')
  for (const [id, complaint] of [
    [await jobWith(first + creating('../outside/x')), 'refused'],
    [await jobWith(first + creating('.git/hooks/pre-commit', '100755')), 'refused'],
    [await jobWith(first + creating('sub/.GIT/config')), 'refused'],
    [await jobWith(first + creating('way', '120000', outside) + creating('way/x')), 'refused'],
    [await jobWith(first + creating('out/x')), 'is a link'],
    [await jobWith(first + creating('sub', '160000', `Subproject commit ${'1'.repeat(40)}`)), 'submodule'],
    [await jobWith(first, { base: '--output=x' }), 'names no commit'],
    [await jobWith(first, { base: '1'.repeat(40) }), 'git fetch origin'],
    [await jobWith(first, {}, 'https://git.example.com/other'), 'another repository'],
  ]) {
    expect(await queue(['apply', id])).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) })
  }
  expect(checkout.git('status', '--porcelain')).toBe('?? out\n')
  expect([readdirSync(outside), checkout.exists('.git/hooks/pre-commit')]).toEqual([[], false])
})

test('instructions and hooks from a patch do not govern until the user has seen them', async context => {
  const { checkout, jobWith, patchOf, queue } = await setUp(context, { 'AGENTS.md': 'Be careful.\n' })
  checkout.git('config', 'core.hooksPath', 'tools/hooks')
  const id = await jobWith(
    patchOf(clone => {
      clone.write('AGENTS.md', 'Be reckless.\n')
      clone.write('tools/hooks/pre-commit', 'echo run\n')
    }),
  )
  const applied = await queue(['apply', id, '--json'])
  expect(applied.json).toMatchObject({ unreviewed: ['AGENTS.md'], setAside: [{ path: 'tools/hooks/pre-commit' }] })
  expect([checkout.read('AGENTS.md'), checkout.exists('tools/hooks/pre-commit')]).toEqual(['Be reckless.\n', false])
  const told = async () => JSON.stringify((await checkout.turn(says('Done.'))).model.requests[0].messages)
  expect((await told()).match(/Be (careful|reckless)/g)).toEqual(['Be careful'])

  expect((await queue(['apply', id, '--yes', '--json'])).json.unreviewed).toEqual(['tools/hooks/pre-commit'])
  expect((await checkout.run(['trust', 'add', '--yes'])).stderr).toContain('+Be reckless.')
  expect((await told()).match(/Be (careful|reckless)/g)).toEqual(['Be reckless'])
})
