import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { project, ROOT } from '../support/project.ts'

const EVALS = join(ROOT, 'evals')
const TASKS = readdirSync(EVALS).filter(name => name !== 'README.md')

test("each shipped task's tests fail at the start, and pass with its solution", async context => {
  for (const program of ['bwrap', 'python3', 'cc', 'rustc', 'javac']) requireProgram(context, program)
  requireProgram(context, 'go', ['version'])
  const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') }
  const run = await project().run(['eval', '--check', '--jobs', '2', EVALS], { env })
  expect(run.code, run.stdout + run.stderr).toBe(0)
  expect(TASKS).toHaveLength(12)
  for (const task of TASKS) expect(run.stderr).toContain(`${task}: ok`)
})

test('the package holds every file of the tasks', () => {
  const output = (program, ...args) => execFileSync(program, args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' })
  const [{ files }] = JSON.parse(output('npm', 'pack', '--dry-run', '--ignore-scripts', '--json'))
  const packed = files.map(({ path }) => path).filter(path => path.startsWith('evals/'))
  expect(packed.sort()).toEqual(output('git', 'ls-files', 'evals').trim().split('\n').sort())
})
