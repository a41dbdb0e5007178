import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { MAVEN_PROJECT, REAL_TOOLS } from '../../scripts/real-tools.ts'
import { repository, requireSandbox, unattended } from '../sandbox/support.ts'
import { resolverPlugin } from '../support/loopback.ts'
import { requireProgram } from '../support/programs.ts'
import { startRegistry } from './registry.ts'
import { compare, type Sequence } from './twins.ts'

const [PNPM, UV] = [join(REAL_TOOLS.pnpm, 'node_modules/.bin'), join(REAL_TOOLS.uv, 'bin')]
const NEEDS = {
  npm: [['npm']],
  pnpm: [[join(PNPM, 'pnpm')]],
  venv: [['python3', ['-c', 'import ensurepip']]],
  uv: [[join(UV, 'uv')]],
  cargo: [['cargo'], ['cc']],
  go: [['go', ['version']]],
  maven: [['mvn'], ['test', ['-e', join(REAL_TOOLS.maven, '.installed')]]],
  cmake: [['cmake'], ['make'], ['cc']],
}

const files = (all: Record<string, string>) =>
  Object.entries(all)
    .map(([path, text]) => `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND`)
    .join('\n')

const mirrorOf = (url: string) => `<settings>
  <servers><server><id>corp</id><username>ada</username><password>hush</password></server></servers>
  <mirrors><mirror><id>corp</id><url>${url}/maven</url><mirrorOf>*</mirrorOf></mirror></mirrors></settings>`

const NODE_PROJECT = {
  'package.json': '{"name":"app","private":true,"workspaces":["packages/*"]}',
  'pnpm-workspace.yaml': 'packages: [packages/*]',
  'packages/a/package.json':
    '{"name":"a","version":"1.0.0","dependencies":{"greeter":"1"},"scripts":{"test":"node index.js"}}',
  'packages/a/index.js': 'require("assert").equal(require("greeter"), "hello")',
}
const PYTHON_PROJECT = {
  'pyproject.toml': '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["greeter"]',
  'test_app.py':
    'import greeter, unittest\nclass T(unittest.TestCase):\n    def test(s): s.assertEqual(greeter.HELLO, "hello")',
}

/** Each project, with the user's own config that leads its tool to the registry. */
const PROJECTS: Record<keyof typeof NEEDS, (url: string) => Record<string, string>> = {
  npm: url => ({ ...NODE_PROJECT, '~/.npmrc': `registry=${url}/npm/\n//x.test/:_authToken=hush` }),
  pnpm: url => PROJECTS.npm(url),
  venv: url => ({ ...PYTHON_PROJECT, '~/.config/pip/pip.conf': `[global]\nindex-url = ${url}/pypi` }),
  uv: url => ({ ...PYTHON_PROJECT, '~/.config/uv/uv.toml': `[[index]]\nurl = "${url}/pypi"\ndefault = true` }),
  cargo: url => ({
    'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ngreeter = "1"',
    'src/main.rs': 'fn main() {}\n#[test]\nfn five() { assert_eq!(greeter::hello(), 5) }',
    '~/.cargo/config.toml': `[source.crates-io]\nreplace-with = "corp"\n[source.corp]\nregistry = "sparse+${url}/cargo/"`,
  }),
  go: url => ({
    'go.mod': 'module app\n\ngo 1.18',
    'app.go': 'package app\n\nimport "example.com/greeter"\n\nconst Word = greeter.Hello',
    'check/app_test.go':
      'package check\n\nimport (\n"app"\n"testing"\n)\n\nfunc TestWord(t *testing.T) { if app.Word != "hello" { t.Fail() } }',
    '~/.config/go/env': `GOPROXY=${url}/go\nGOSUMDB=off\nGOFLAGS=-modcacherw`,
  }),
  maven: url => ({ ...MAVEN_PROJECT, '~/.m2/settings.xml': mirrorOf(url) }),
  cmake: () => ({
    'CMakeLists.txt':
      'cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app app.c)\nenable_testing()\nadd_test(NAME runs COMMAND app)\ninstall(TARGETS app)',
    'app.c': 'int main(void) { return 0; }',
  }),
}

const environment = (home: string) => ({
  PATH: `${PNPM}:${UV}:${process.env.PATH}`,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  // The JVM takes the home from the system's list of users.
  MAVEN_OPTS: `-Duser.home=${home}`,
  UV_PYTHON_DOWNLOADS: 'never',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
})

/** `earlier` is what the user has run outside. With `isOffline`, commands cannot reach the registry. */
type Case = Partial<Sequence> & { earlier?: string; isOffline?: boolean }

const CASES: [keyof typeof NEEDS, string, string[], Case?][] = [
  ['npm', 'workspaces install and test', ['npm install', 'npm test --workspaces', 'npm ci']],
  [
    'npm',
    'offline, from the user’s cache',
    ['npm ci --offline && npm test -w a'],
    { earlier: 'npm install; rm -r node_modules', isOffline: true },
  ],
  ['npm', 'a test from a package’s folder', ['npm test'], { earlier: 'npm install', from: 'packages/a' }],
  [
    'npm',
    'an install from a package’s folder',
    ['npm install'],
    { from: 'packages/a', refused: /--add-dir \S+\/code\/app / },
  ],
  [
    'npm',
    'the same with the top added',
    ['npm install && npm test'],
    { from: 'packages/a', flags: ['--add-dir', '../..'] },
  ],
  [
    'npm',
    'a registry whose port is not granted',
    ['npm install'],
    { isOffline: true, refused: /403.*--allow-port \d+ opens it/s },
  ],
  ['pnpm', 'workspaces install and test', ['pnpm install', 'pnpm -r test']],
  [
    'pnpm',
    'on top of the user’s install',
    ['pnpm install --frozen-lockfile', 'pnpm add -w greeter && pnpm -r test'],
    { earlier: 'pnpm install' },
  ],
  [
    'venv',
    'pip install and test',
    ['python3 -m venv .venv && .venv/bin/pip install greeter', '.venv/bin/python -m unittest'],
  ],
  ['uv', 'sync and test', ['uv sync', 'uv run python -m unittest']],
  [
    'uv',
    'offline, with the user’s cache granted',
    ['uv sync --offline'],
    { earlier: 'uv sync; rm -r .venv', isOffline: true, flags: ['--add-dir', '~/.cache/uv'] },
  ],
  ['cargo', 'build and test', ['cargo build', 'cargo test']],
  [
    'cargo',
    'offline, from the user’s downloads',
    ['cargo test --offline'],
    { earlier: 'cargo fetch', isOffline: true },
  ],
  ['go', 'tidy and test', ['go mod tidy', 'go test ./...']],
  ['go', 'offline, from the user’s downloads', ['GOPROXY=off go build .'], { earlier: 'go mod tidy', isOffline: true }],
  ['maven', 'compile and test', ['mvn -B -q compile', 'mvn -B -q test']],
  [
    'maven',
    'offline, from the user’s repository',
    ['mvn -B -q -o test'],
    { earlier: 'mvn -B -q test; rm -r target', isOffline: true },
  ],
  [
    'cmake',
    'configure, build and test',
    [
      'cmake -S . -B build && cmake --build build',
      'ctest --test-dir build',
      'cmake --install build --prefix build/out',
    ],
  ],
]

test.for(CASES)('%s: %s', async ([tool, , steps, { earlier = '', isOffline, flags = [], ...more } = {}], context) => {
  requireSandbox(context)
  for (const [program, args] of [['python3'], ...NEEDS[tool]]) requireProgram(context, program, args)
  const { url, port } = await startRegistry()
  const setUp = `git init -q\n${files(PROJECTS[tool](url))}\ngit add -A; git commit -qm First\n${earlier}`
  const granted = isOffline ? flags : [...flags, '--allow-port', `${port}`]
  const { transcript } = await compare({ setUp, steps, flags: granted, env: environment, ...more })
  if (!more.refused) expect(transcript).not.toContain('[sandbox:')
})

test('Maven reaches a granted host through the proxy, and sees nothing of ~/.m2 but its artifacts', async context => {
  for (const [program, args] of NEEDS.maven) requireProgram(context, program, args)
  const { port, visits } = await startRegistry()
  const here = repository(context, {
    ...MAVEN_PROJECT,
    'Get.java': `class Get { public static void main(String[] a) throws Exception {
      System.out.println(new String(new java.net.URL(a[0]).openStream().readAllBytes())); } }`,
    '../user/.m2/settings.xml': mirrorOf('http://maven.test'),
    '../user/.m2/other.txt': 'hush',
    '../user/.m2/repository/mine.jar': '',
  })
  const resolver = here.plugin('resolver', resolverPlugin({ 'maven.test': port }))
  const options = { env: environment(here.userHome) }
  const refused = await unattended(here, ['mvn -B -q compile'], resolver, options)
  expect([refused.outputs[0], visits]).toEqual([expect.stringContaining('--allow-host maven.test'), []])

  const steps = [
    'mvn -B -q compile',
    'java Get.java http://maven.test/go/example.com/greeter/@v/list',
    'grep -Rl hush ~/.m2; ls ~/.m2/repository',
  ]
  const { run, outputs } = await unattended(here, steps, [...resolver, '--allow-host', 'maven.test'], options)
  expect(
    run.toolResults.map(({ ok }) => ok),
    outputs.join('\n'),
  ).toEqual([true, true, true])
  expect([here.exists('target/classes/App.class'), outputs[1], outputs[2]]).toEqual([
    true,
    expect.stringContaining('v1.0.0'),
    'mine.jar',
  ])
})

test('what cannot use a read-only cache names the grant, and what is installed for the user is named', async context => {
  for (const [program, args] of [...NEEDS.uv, ...NEEDS.cargo]) requireProgram(context, program, args)
  const { url } = await startRegistry()
  const here = repository(context, {
    ...PYTHON_PROJECT,
    'uv.toml': `index-url = "${url}/pypi"`,
    'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"',
    'src/main.rs': 'fn main() {}',
    '../user/.cache/uv/keep': '',
  })
  const { outputs } = await unattended(here, ['uv sync --offline', 'cargo install -q --path .'], [], {
    env: environment(here.userHome),
  })
  expect(outputs[0]).toContain(`--add-dir ${here.userHome}/.cache/uv lets them use`)
  expect(outputs[1]).toMatch(/app was installed in .* not on the user's PATH/)
})
