import { execFileSync } from 'node:child_process'
import { readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readTasks } from '../../plugins/eval/tasks/read.ts'
import { argvOf } from '../../plugins/eval/tasks/scripts.ts'
import { project, temporaryFolder } from '../support/project.ts'
import { exercise, task } from './task-files.ts'

test('finds tasks at any depth, through links, and when given one task', async () => {
  const { cwd, write } = project({ ...task('b'), ...task('group/a'), ...task('.hidden'), 'README.md': 'Tasks' })
  for (const [path, text] of Object.entries(task('../elsewhere'))) write(path, text)
  symlinkSync('../elsewhere', join(cwd, 'linked'))
  symlinkSync('.', join(cwd, 'loop'))
  expect((await readTasks(cwd)).map(({ id }) => id)).toEqual(['b', 'group/a', 'linked'])
  expect((await readTasks(join(cwd, 'b'))).map(({ id }) => id)).toEqual(['b'])
  await expect(readTasks(temporaryFolder())).rejects.toThrow('There is no task in')
})

test.for([
  [{ 'instruction.md': ' \n' }, 'instruction.md is missing or empty'],
  [{ 'instruction.md': Buffer.from('\ufeffHi', 'utf16le') }, 'is not UTF-8'],
  [{ 'tests/test.sh': undefined }, 'test.sh is missing or empty'],
  [{ 'tests/test.sh': '\n' }, 'test.sh is missing or empty'],
  [{ 'environment/answer': undefined, 'environment/Dockerfile': 'FROM x' }, 'only describes a container'],
  [{ 'environment/Dockerfile': 'FROM x', 'tests/test.sh': 'echo 0 >/logs/verifier/reward.txt' }, 'by its exit code'],
  [{ 'task.toml': '\n[verifier' }, 'task.toml, line 2'],
  [{ 'task.toml': '[verifier]\ntimeout_sec = -1' }, 'verifier.timeout_sec'],
  [{ 'task.toml': '[dscode]\ntest-cmd = "x"' }, 'test-cmd'],
  [{ 'task.toml': '[dscode]\ndependencies = "../gone"' }, 'missing or damaged'],
])('a malformed task has a problem, and its neighbour has none: %#', async ([files, problem]) => {
  const [bad, good] = await readTasks(project({ ...task('bad', files), ...task('good') }).cwd)
  expect(bad.problem).toContain(problem)
  expect(good.problem).toBeUndefined()
})

test('reads files saved on Windows as it does others', async () => {
  const windows = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`
  const settings = '[verifier]\ntimeout_sec = 12.5\n[dscode]\ntest_cmd = "make"\n'
  const { cwd } = project(task('a', { 'instruction.md': windows('One\nTwo\n'), 'task.toml': windows(settings) }))
  expect(await readTasks(cwd)).toMatchObject([{ instruction: 'One\nTwo', judgeSeconds: 12.5, testCommand: 'make' }])
})

test('the fingerprint follows the tests', async () => {
  const { cwd, write } = project({ ...task('a'), ...task('b') })
  const [a, b] = await readTasks(cwd)
  expect(a.fingerprint).toBe(b.fingerprint)
  write('a/tests/cases.txt', 'more')
  expect((await readTasks(cwd))[0].fingerprint).not.toBe(a.fingerprint)
})

test.for([
  ['true', ['bash']],
  ['#!/bin/sh -e', ['bash', '-e']],
  ['#!/usr/bin/env bash', ['bash']],
  ['#!/usr/bin/env -S python3 -u', ['python3', '-u']],
])('a script that begins with %s', ([line, argv]) => {
  const script = project().write('test.sh', `${line}\n`)
  expect(argvOf(script)).toEqual([...argv, script])
})

test("an exercise's workspace has neither its tests nor its answers", async () => {
  const files = { 'go.mod': '', 'cases_test.go': '', '.approaches/a.md': '', '.docs/instructions.append.md': 'More.' }
  const { cwd } = project(exercise('go', { solution: ['two.go', ''], test: ['two_test.go', ''], example: '', files }))
  for (const dir of [cwd, join(cwd, 'go'), join(cwd, 'go/exercises/practice/two')]) {
    const [two] = await readTasks(dir)
    expect(two).toMatchObject({
      id: 'go/two',
      instruction: expect.stringMatching(/^Return two.\n\nMore.\n\n.*two\.go/),
    })
    const workspace = temporaryFolder()
    await two.prepare(workspace)
    expect(readdirSync(workspace)).toEqual(['go.mod', 'two.go'])
  }
})

test("laying an exercise's tests follows no link in the workspace", async () => {
  const source = '@Disabled("Remove to run test")\n@Test\n'
  const { cwd, root, write, read, exists } = project({
    ...exercise('java', {
      solution: ['Two.java', ''],
      test: ['src/test/T.java', source],
      example: '',
      files: { 'build.gradle': 'real' },
    }),
    '../outside/build.gradle': 'kept',
    '../outside/test/kept': '',
    '../finished/gradlew': '',
  })
  symlinkSync('../outside', join(root, 'finished/src'))
  symlinkSync('../outside/build.gradle', join(root, 'finished/build.gradle'))
  await (await readTasks(cwd))[0].stageTests(join(root, 'staged'))
  const withoutGradle = write('../staged/test.sh', read('../staged/test.sh').replace(/^if command.*/m, ''))
  execFileSync('bash', [withoutGradle], { cwd: join(root, 'finished') })
  expect([read('../finished/src/test/T.java'), read('../finished/build.gradle')]).toEqual(['@Test\n', 'real'])
  expect([read('../outside/build.gradle'), exists('../outside/test/kept'), exists('../outside/test/T.java')]).toEqual([
    'kept',
    true,
    false,
  ])
})
