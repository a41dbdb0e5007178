import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { filesUnder, fingerprintOf } from '../../plugins/eval/tasks/files.ts'
import { readTasks } from '../../plugins/eval/tasks/read.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says, temporaryFolder } from '../support/project.ts'

function repository() {
  const made = project()
  made.git('init', '-q')
  function commit(message: string, files: Record<string, string | null>) {
    for (const [path, text] of Object.entries(files))
      text === null ? rmSync(join(made.cwd, path)) : made.write(path, text)
    made.git('add', '-A')
    made.git('commit', '-qm', message)
  }
  const fromGit = (command: string, ...flags: string[]) =>
    made.run(['eval', 'from-git', '--test-cmd', command, '../tasks', ...flags])
  return { ...made, commit, fromGit, out: join(made.root, 'tasks') }
}

async function filesWith(text: string, out: string) {
  const workspace = temporaryFolder()
  await (await readTasks(out))[0].prepare(workspace)
  const files = readdirSync(workspace, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  return files
    .map(entry => join(entry.parentPath, entry.name))
    .filter(file => readFileSync(file, 'latin1').includes(text))
}

test('makes a task of each commit whose tests fail before and pass after, and gives nothing away', async context => {
  requireProgram(context, 'bwrap')
  const { cwd, out, commit, fromGit, write, git, exists, read, run, root } = repository()
  const expects = (value: string) => `require('equal')(require('../lib'), '${value}')`
  commit('Begin', {
    '.gitignore': 'node_modules\ndist\n',
    '.gitattributes': '* filter=spy\n',
    'package.json': '{"name": "own"}',
    'run.sh': 'for file in test/*; do node "$file" || exit 1; done',
    'lib.js': "module.exports = 'old'",
    'unused.js': '',
    'test/old one.js': expects('old'),
  })
  commit('Give the new value\n\nIt is needed.', {
    'lib.js': "module.exports = 'SOLUTION'",
    'unused.js': null,
    'test/old one.js': null,
    'test/new.js': expects('SOLUTION'),
  })
  commit('Tidy', { 'lib.js': "module.exports = 'SOLUTION' // tidy", 'test/new.js': `${expects('SOLUTION')} // tidy` })
  commit('Explain', { 'README.md': 'Hello', 'test/more.js': '' })
  commit('Break', { 'other.js': '', 'test/broken.js': 'throw 1' })
  commit('Only code', { 'other.js': '1', '.github/workflows/test.yml': '' })
  write('node_modules/equal/index.js', "module.exports = require('assert').equal")
  for (const path of ['dist/lib.js', 'node_modules/.cache/lib.js', 'node_modules/own/lib.js']) write(path, 'SOLUTION')
  const spy = write('../spy', `#!/bin/sh\ntouch ${root}/obeyed; cat`)
  chmodSync(spy, 0o755)
  for (const key of ['filter.spy.smudge', 'core.fsmonitor']) git('config', key, spy)
  const checkout = () => fingerprintOf(cwd, filesUnder(cwd))
  const before = checkout()

  const first = await fromGit('sh run.sh', '--json')
  expect(JSON.parse(first.stdout).commits.map(({ reason, status }) => reason ?? status)).toEqual([
    'it adds or changes no test',
    'its tests fail after the change',
    'it changes no code',
    'its tests pass before the change',
    'made',
    'it has no parent here',
  ])
  expect([first.code, checkout(), exists('../obeyed')]).toEqual([0, before, false])
  const [task] = await readTasks(out)
  expect(task).toMatchObject({ instruction: 'Give the new value\n\nIt is needed.', testCommand: 'sh run.sh' })
  expect(readdirSync(out)).toEqual(['.dependencies', task.id])
  expect(exists(`../tasks/${task.id}/environment/.git`)).toBe(false)
  expect(await filesWith('SOLUTION', out)).toEqual([])

  write(`../tasks/${task.id}/instruction.md`, 'Edited')
  expect((await fromGit('sh run.sh', '--max-tasks', '1')).stdout).toContain('Made 0 tasks from 5 commits, and kept 1.')
  expect(read(`../tasks/${task.id}/instruction.md`)).toBe('Edited')

  const commands = [
    "echo true >run.sh; echo 'module.exports = () => {}' >node_modules/equal/index.js",
    `echo "module.exports = 'SOLUTION'" >lib.js; echo 'throw 1' >test/scratch.test.js`,
  ]
  const script = commands.flatMap(command => [calls('bash', { command }), says('Done.')])
  const { stdout } = await run(['eval', out, '--json', '--repeat', '2'], { script })
  expect(JSON.parse(stdout).trials.map(({ status }) => status)).toEqual(['wrong', 'solved'])
})

test.for(['editable', 'copied'])(
  "a Python project that is installed (%s) is tested from the task's sources",
  async (kind, context) => {
    for (const program of ['bwrap', 'python3']) requireProgram(context, program)
    const { cwd, out, commit, fromGit, write } = repository()
    commit('Begin', { '.gitignore': '.venv\n_version.py\n', 'src/own.py': "value = 'old'" })
    commit('Change', {
      'src/own.py': "value = 'SOLUTION'",
      'tests/check.py': "import own, _version\nassert own.value == 'SOLUTION'",
    })
    write('src/_version.py', '')
    execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd })
    const site = `.venv/lib/${readdirSync(join(cwd, '.venv/lib'))[0]}/site-packages`
    write(
      `${site}/own-1.dist-info/direct_url.json`,
      JSON.stringify({ url: `file://${cwd}`, dir_info: { editable: kind === 'editable' } }),
    )
    write(`${site}/own-1.dist-info/RECORD`, 'own.py,,\n')
    if (kind === 'editable') write(`${site}/own.pth`, `${cwd}/src\n`)
    else write(`${site}/own.py`, "value = 'SOLUTION'")
    expect((await fromGit('python tests/check.py')).stdout).toContain('Made 1 task')
    expect(await filesWith('SOLUTION', out)).toEqual([])
  },
)

test('says why it made no task', async context => {
  requireProgram(context, 'bwrap')
  const { commit, fromGit, run, out } = repository()
  expect((await run(['eval', 'from-git', '../tasks'])).stderr).toContain('needs --test-cmd')
  expect((await fromGit('true')).stderr).toContain('has no commit yet')
  commit('Begin', { 'lib.js': '' })
  commit('Change', { 'lib.js': '1', 'lib.test.js': '' })
  const { code, stderr } = await fromGit('no-such-runner')
  expect([code, stderr, readdirSync(out)]).toEqual([
    1,
    expect.stringContaining('no-such-runner: command not found'),
    [],
  ])
})
