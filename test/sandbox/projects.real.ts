import { execFileSync } from 'node:child_process'
import { chmodSync, copyFileSync, linkSync, mkdirSync, readdirSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { calls } from '../support/project.ts'
import { repository, unattended } from './support.ts'

const SYSTEM_PATH = '/usr/bin:/bin'
const ask = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim()

/** Hard links where the disk allows, since a toolchain is large. */
function install(from: string, to: string) {
  mkdirSync(dirname(to), { recursive: true })
  try {
    linkSync(realpathSync(from), to)
  } catch {
    copyFileSync(from, to)
    chmodSync(to, 0o755)
  }
}

/** The test fails, the model mends `a - b`, and the test passes and is committed. Nobody is there to approve. */
async function fixTheFailingTest(here, { path, program, bin, command }) {
  const steps = [
    command,
    calls('edit', { path, old_string: 'a - b', new_string: 'a + b' }),
    command,
    `git commit -qam 'Add, not subtract' && command -v ${program}`,
  ]
  const { run, outputs } = await unattended(here, steps, [], { env: { PATH: `${bin}:${SYSTEM_PATH}` } })
  expect(
    run.toolResults.map(result => result.ok),
    outputs.join('\n'),
  ).toEqual([false, true, true, true])
  expect([outputs[3], run.notices]).toEqual([join(bin, program), []])
  expect(here.events(run.result.sessionId).filter(event => event.type === 'approval.asked')).toEqual([])
  expect(here.git('log', '-1', '--format=%an: %s')).toBe('Ada: Add, not subtract\n')
}

test('a Node project, with Node under ~/.nvm', async context => {
  const here = repository(context, {
    'sum.js': 'module.exports = (a, b) => a - b\n',
    'sum.test.js': `require('node:test')('sum', () => require('node:assert').equal(require('./sum.js')(1, 2), 3))`,
  })
  const bin = join(here.userHome, '.nvm/versions/node/current/bin')
  install(process.execPath, join(bin, 'node'))
  // Some builds, such as conda-forge's, load their libraries from beside them.
  for (const [file, name] of ask('ldd', process.execPath).matchAll(/\S+\/bin\/\.\.\/lib\/(\S+)/g)) {
    install(file, join(bin, '../lib', name))
  }
  await fixTheFailingTest(here, { path: 'sum.js', program: 'node', bin, command: 'node --test' })
})

test('a Python project, with Python in a virtual environment under the home', async context => {
  requireProgram(context, '/usr/bin/python3')
  const here = repository(context, {
    'calc.py': 'def add(a, b):\n    return a - b\n',
    'test_calc.py':
      'import calc, unittest\nclass T(unittest.TestCase):\n    def test(s): s.assertEqual(calc.add(1, 2), 3)\n',
  })
  const environment = join(here.userHome, 'envs/calc')
  ask('/usr/bin/python3', '-m', 'venv', '--without-pip', environment)
  const bin = join(environment, 'bin')
  await fixTheFailingTest(here, { path: 'calc.py', program: 'python', bin, command: 'python -B -m unittest' })
})

test('a Rust project, with the toolchain under ~/.rustup', { timeout: 120_000 }, async context => {
  for (const program of ['cargo', 'rustc', 'cc']) requireProgram(context, program)
  const here = repository(context, {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3) }\n',
  })
  const [sysroot, toolchain] = [ask('rustc', '--print', 'sysroot'), join(here.userHome, '.rustup/toolchains/stable')]
  const libraries = readdirSync(join(sysroot, 'lib'), { withFileTypes: true }).filter(({ name }) =>
    /^lib(rustc|std|LLVM)/.test(name),
  )
  const rustlib = readdirSync(join(sysroot, 'lib/rustlib'), { recursive: true, withFileTypes: true })
  // A distribution's Rust finds its libraries in the system's folders.
  const parts = sysroot === '/usr' ? [] : [...libraries, ...rustlib].filter(entry => !entry.isDirectory())
  const files = parts
    .map(entry => join(entry.parentPath, entry.name))
    .filter(file => !/\/(src|rustc-src|etc)\//.test(file.slice(sysroot.length)))
  for (const file of [join(sysroot, 'bin/cargo'), join(sysroot, 'bin/rustc'), ...files]) {
    install(file, toolchain + file.slice(sysroot.length))
  }
  const bin = join(toolchain, 'bin')
  await fixTheFailingTest(here, { path: 'src/lib.rs', program: 'cargo', bin, command: 'cargo test --lib' })
})

test('the user’s package mirrors are used, and their tokens stay out', async context => {
  for (const program of ['npm', 'cargo']) requireProgram(context, program)
  const here = repository(context, {
    '../user/.npmrc': 'registry=https://npm.test/\r\n//npm.test/:_authToken=hush\n@a:registry=https://u:hush@a.test/\n',
    '../user/.config/pip/pip.conf': '[global]\nindex-url = https://pip.test/simple\nproxy = http://u:hush@p.test\n',
    '../user/.cargo/config.toml':
      '[source.crates-io]\nreplace-with = "m"\n[registries.m]\nindex = "sparse+https://cargo.test/"\ntoken = "hush"\n',
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n[dependencies]\nb = "1"\n',
    'src/lib.rs': '',
  })
  const steps = [
    'npm config get registry',
    'cat $NPM_CONFIG_USERCONFIG $PIP_CONFIG_FILE /.cargo/config.toml',
    'CARGO_NET_RETRY=0 cargo fetch',
  ]
  const { outputs } = await unattended(here, steps, [], {
    env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') },
  })
  expect([outputs[0], outputs[1].includes('hush')]).toEqual(['https://npm.test/', false])
  expect(outputs[1]).toContain('index-url = https://pip.test/simple')
  expect(outputs[2]).toContain('The connection to cargo.test was refused')
})
