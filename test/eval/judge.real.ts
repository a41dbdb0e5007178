import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says, startModel } from '../support/project.ts'
import { exercise, task } from './task-files.ts'

const NO_KEY = { DEEPSEEK_API_KEY: undefined }

async function check(files, env = {}) {
  const suite = project(files)
  const temporary = join(suite.root, 'tmp')
  mkdirSync(temporary)
  const args = ['eval', '.', '--check', '--json', '--jobs', '2']
  const { code, stdout } = await suite.run(args, { env: { ...NO_KEY, TMPDIR: temporary, ...env } })
  const { tasks } = JSON.parse(stdout)
  const byTask = key => Object.fromEntries(tasks.map(check => [check.task, check[key]]))
  return { ...suite, code, temporary, statuses: byTask('status'), details: byTask('detail') }
}

test('--check tells each kind of faulty task, and leaves nothing behind', async context => {
  requireProgram(context, 'bwrap')
  const { code, statuses, details, query, temporary, read } = await check({
    ...task('windows', {
      'tests/test.sh': '\ufeff#!/bin/bash\r\n. "$(dirname "$0")/lib.sh"\r\ngrep -qx $wanted answer\r\n',
      'tests/lib.sh': 'wanted=42\r\n',
    }),
    ...task('confined', { 'tests/test.sh': '! touch "$(dirname "$0")/new" && ! ls ~/../workspace && grep 42 answer' }),
    ...task('easy', { 'tests/test.sh': 'true' }),
    ...task('unsolved', { 'solution/solve.sh': undefined }),
    ...task('wrong', { 'solution/solve.sh': 'true', 'tests/test.sh': 'yes | head -c 5000000; echo last; exit 1' }),
    ...task('crashing', { 'solution/solve.sh': 'exit 4' }),
    ...task('toolless', { 'tests/test.sh': 'no-such-compiler answer' }),
    ...task('slow', {
      'tests/test.sh': 'tail -f /dev/null',
      'task.toml': 'verifier.timeout_sec = 0.4',
      'solution/solve.sh': undefined,
    }),
    ...task('malformed', { 'instruction.md': undefined }),
  })
  expect(statuses).toEqual({
    windows: 'ok',
    confined: 'ok',
    easy: 'passes-at-start',
    unsolved: 'no-solution',
    wrong: 'solution-fails',
    crashing: 'broken',
    toolless: 'broken',
    slow: 'no-solution',
    malformed: 'broken',
  })
  expect(code).toBe(1)
  expect(details.wrong).toMatch(/^The tests exited with code 1.\n[y\n]{3000,4000}last$/)
  expect(details.crashing).toBe('solve.sh exited with code 4.')
  expect(details.toolless).toContain('no-such-compiler: command not found')
  expect(read('easy/environment/answer')).toBe('0\n')
  expect(query('SELECT id FROM sessions')).toEqual([])
  expect(readdirSync(temporary)).toEqual([])
})

test('tests reach a server only if it is granted', async context => {
  for (const program of ['bwrap', 'curl']) requireProgram(context, program)
  const { url } = await startModel([])
  const { run } = project(task('a', { 'tests/test.sh': `grep 42 answer && curl -sS ${url}` }))
  expect((await run(['eval', '.', '--check'])).stdout).toContain('its tests fail with its solution')
  expect((await run(['eval', '.', '--check', '--allow-port', new URL(url).port])).stdout).toContain('1 ok')
})

test('without a sandbox, no test runs', async () => {
  const { run, root } = project(task('a'))
  mkdirSync(join(root, 'bin'))
  symlinkSync('/bin/bash', join(root, 'bin/bash'))
  const { code, stderr } = await run(['eval', '.', '--check'], { env: { PATH: join(root, 'bin') } })
  expect([code, stderr]).toEqual([1, expect.stringContaining('sandbox')])
})

test('Ctrl-C ends the tests, and removes their folders', async context => {
  requireProgram(context, 'bwrap')
  const { start, root } = project(task('a', { 'tests/test.sh': 'touch began; tail -f /dev/null' }))
  const temporary = join(root, 'tmp')
  mkdirSync(temporary)
  const { child, finished } = await start(['eval', '.', '--check'], { env: { TMPDIR: temporary } })
  await vi.waitFor(() => expect(readdirSync(temporary, { recursive: true }).join()).toContain('/began'), 30_000)
  child.kill('SIGINT')
  expect((await finished).code).toBe(130)
  expect(readdirSync(temporary)).toEqual([])
})

test("what the agent's own code lacks or hangs on is a wrong answer, and what the machine lacks is not", async context => {
  requireProgram(context, 'bwrap')
  const program = { 'environment/run.sh': 'false', 'solution/solve.sh': 'echo true >run.sh' }
  const { run } = project({
    ...task('a', { ...program, 'tests/test.sh': 'bash run.sh' }),
    ...task('b', { ...program, 'tests/test.sh': 'bash run.sh', 'task.toml': 'verifier.timeout_sec = 3' }),
    ...task('c', { ...program, 'tests/test.sh': 'no-such-compiler run.sh' }),
    ...task('d', {
      'tests/test.sh': 'tail -f /dev/null',
      'task.toml': 'verifier.timeout_sec = 0.4',
      'solution/solve.sh': '',
    }),
  })
  const script = ['made-up-program', 'tail -f /dev/null', 'true', 'true'].flatMap(line => [
    calls('bash', { command: `echo '${line}' >run.sh` }),
    says('Done.'),
  ])
  const { stdout } = await run(['eval', '.', '--json'], { script })
  expect(JSON.parse(stdout).trials.map(({ status }) => status)).toEqual([
    'wrong',
    'wrong',
    'broken-task',
    'broken-task',
  ])
})

test('exercises are checked by their examples, with every test turned on', async context => {
  for (const program of ['bwrap', 'pytest', 'cmake', 'g++']) requireProgram(context, program)
  const cmake = [
    'cmake_minimum_required(VERSION 3.5)',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: CMake's own
    'get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)\nproject(two CXX)\nadd_executable(two ${name}_test.cpp)',
    'if(EXERCISM_RUN_ALL_TESTS)\nadd_custom_target(run ALL DEPENDS two COMMAND two)\nendif()',
  ]
  const { code, statuses } = await check(
    {
      ...exercise('python', {
        solution: ['two.py', 'two = 0'],
        test: ['two_test.py', 'from two import two\ndef test_two(): assert two == 2'],
        example: 'two = 2',
      }),
      ...exercise('javascript', {
        solution: ['two.js', 'module.exports = 0'],
        test: [
          'two.spec.js',
          "const [test, xtest] = [f => f(), () => {}]\nxtest(() => require('equal')(require('./two'), 2))",
        ],
        example: 'module.exports = 2',
        files: { 'package.json': '{"scripts": {"test": "node two.spec.js"}}' },
      }),
      'javascript/node_modules/equal/index.js': "module.exports = require('assert').equal",
      ...exercise('cpp', {
        solution: ['two.h', 'int two = 0;'],
        test: ['two_test.cpp', '#include "two.h"\nint main() { return two != 2; }'],
        example: 'int two = 2;',
        files: { 'CMakeLists.txt': cmake.join('\n') },
      }),
    },
    { PYENV_ROOT: process.env.PYENV_ROOT },
  )
  expect([code, statuses]).toEqual([0, { 'cpp/two': 'ok', 'javascript/two': 'ok', 'python/two': 'ok' }])
})
