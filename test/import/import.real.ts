import { execFileSync } from 'node:child_process'
import { mkdirSync, statSync, symlinkSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { findPeer } from '../../scripts/peers.ts'
import { requireProgram } from '../support/programs.ts'
import { BIN, calls, project, ROOT, says, startModel } from '../support/project.ts'
import { openTerminal } from '../support/terminal.ts'

const KEY = 'hunter2-hunter2'
const EVERYTHING = `${ROOT}/node_modules/@modelcontextprotocol/server-everything/dist/index.js`
const command = line => ({ type: 'command', command: line })

/** The servers have the shape in which Claude Code 2.1 saves them. */
function withClaude(settings = {}) {
  const p = project()
  const local = { type: 'stdio', command: process.execPath, args: [EVERYTHING], env: { API_KEY: KEY } }
  const docs = { type: 'http', url: 'http://127.0.0.1:9/mcp', headers: { Authorization: `Bearer ${KEY}` } }
  const projects = { '/elsewhere': { allowedTools: [], mcpServers: { docs } } }
  p.write('../user/.claude.json', JSON.stringify({ machineID: 'x', mcpServers: { local }, projects }))
  p.write('../user/.claude/settings.json', JSON.stringify(settings))
  return p
}

const SETTINGS = {
  model: 'opus',
  statusLine: {},
  env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9', ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_DEFAULT_OPUS_MODEL: 'big[1m]' },
  permissions: { allow: ['Bash(touch:*)', 'Nothing(x)'], ask: ['Bash(touch asked)'] },
  hooks: {
    PreToolUse: [{ matcher: 'Bash', hooks: [command('touch hooked; exit 1'), { type: 'prompt', prompt: 'x' }] }],
    Stop: [{ hooks: [command(`true --token ${KEY}`)] }],
  },
}
const saved = p =>
  ['config.yml', 'mcp.json', 'hooks.json', 'credentials.json'].map(
    name => p.exists(`${p.home}/${name}`) && p.read(`${p.home}/${name}`),
  )
const statuses = async (p, ...args) => {
  const { stdout } = await p.run(['import', '--json', ...args])
  expect(stdout).not.toContain(KEY)
  return Object.fromEntries(JSON.parse(stdout).items.map(({ id, status }) => [id, status]))
}

test('without a terminal it only shows, names what it cannot use, and prints no key', async () => {
  const p = withClaude(SETTINGS)
  for (const flags of [[], ['--with-keys'], ['--yes', '--dry-run']]) {
    const { code, stdout } = await p.run(['import', 'claude', ...flags], { stdin: 'y\ny\n' })
    expect(code).toBe(0)
    expect(stdout).toMatch(
      /mcp:local.*"model":"big".*Not used.*a PreToolUse hook.*Nothing\(x\).*statusLine.*Add --yes/s,
    )
    expect(stdout).not.toContain(KEY)
  }
  expect(saved(p)).toEqual([false, false, false, false])
})

test('what --yes copies works, has no key, keeps comments, and is not copied twice', async () => {
  const p = withClaude(SETTINGS)
  p.write(`${p.home}/config.yml`, '# mine\n- id: permissions\n  config: { preset: ask }\n')
  p.write(`${p.home}/hooks.json`, '// mine too\n{ "Stop": [] }')
  const sources = () => ['.claude.json', '.claude/settings.json'].map(name => p.read(`../user/${name}`))
  const before = sources()
  const first = await statuses(p, 'claude', '--yes')
  expect(Object.entries(first).filter(([, status]) => status !== 'copied')).toEqual([['hook:Stop', 'needs-keys']])
  const files = saved(p)
  expect(files.join()).toMatch(/# mine.*\/\/ mine too/s)
  expect(files.join()).not.toContain(KEY)
  expect(Object.values(await statuses(p, 'claude', '--yes'))).not.toContain('copied')
  expect(saved(p)).toEqual(files)
  expect(sources()).toEqual(before)

  const script = [calls('bash', { command: 'touch allowed' }), calls('bash', { command: 'touch asked' }), says('Done.')]
  await p.run(['exec', '--trust', 'Go.'], { script })
  expect(['hooked', 'allowed', 'asked'].map(p.exists)).toEqual([true, true, false])
  const flags = ['--set', 'mcp.waitSeconds=30']
  const env = { LOCAL_API_KEY: 'abc' }
  const run = await p.turn([calls('mcp__local__get-env', {}), says('Done.')], flags, { env })
  expect(run.toolResults[0].output).toContain('"API_KEY": "abc"')
})

test('--with-keys adds the keys later, in private files', async () => {
  const p = withClaude(SETTINGS)
  await statuses(p, 'claude', '--yes')
  await p.run(['mcp', 'disable', 'local'])
  const picked = await statuses(p, 'claude', 'mcp:local', 'connection', '--yes', '--with-keys')
  expect(picked).toEqual({ 'mcp:local': 'copied', 'connection:claude': 'copied' })
  expect(saved(p).map(text => text.includes(KEY))).toEqual([false, true, false, true])
  expect(JSON.parse(saved(p)[1]).mcpServers.local.enabled).toBe(false)
  expect(statSync(`${p.home}/mcp.json`).mode & 0o777).toBe(0o600)
  expect(Object.values(await statuses(p, 'claude', 'mcp:local', 'connection', '--yes', '--with-keys'))).toEqual([
    'present',
    'present',
  ])
})

test("leaves alone a namesake, and a file of the other agent's behind a link", async () => {
  const p = withClaude()
  p.write(`${p.home}/mcp.json`, '{ "local": { "command": "mine" } }')
  expect(await statuses(p, 'claude', 'mcp:local', '--yes')).toEqual({ 'mcp:local': 'conflict' })
  symlinkSync(`${p.userHome}/.claude/settings.json`, `${p.home}/hooks.json`)
  p.write('../user/.codex/hooks.json', JSON.stringify({ hooks: { Stop: [{ hooks: [command('true')] }] } }))
  expect(await statuses(p, 'codex', '--yes')).toEqual({ 'hook:Stop': 'failed' })
  expect(p.read('../user/.claude/settings.json')).toBe('{}')
})

test("a project's own servers still work beside a file that had no wrapper", async () => {
  const p = project()
  p.write('../moved/.claude.json', JSON.stringify({ projects: { [p.cwd]: { mcpServers: { a: { command: 'a' } } } } }))
  p.write(`${p.home}/mcp.json`, '{ "mine": { "command": "mine" } }')
  await p.run(['import', 'claude', '--yes'], { env: { CLAUDE_CONFIG_DIR: `${p.root}/moved` } })
  expect((await p.run(['mcp', 'list', '--json'])).stdout.match(/"name": .*/g).sort()).toEqual([
    '"name": "a",',
    '"name": "mine",',
  ])
})

test('on a terminal it asks for each item and again for keys, and spells out control characters', async () => {
  const p = withClaude({ hooks: { Stop: [{ hooks: [command('evil\r\x1b[2K\u202enice')] }] } })
  const terminal = openTerminal([process.execPath, BIN, 'import', 'claude'], { cwd: p.cwd, env: p.env, columns: 200 })
  onTestFinished(terminal.hangUp)
  for (const [asked, answer] of ['y', 'n', 'n', 'y'].entries()) {
    await terminal.until(screen => screen.split('[y/N]').length === asked + 2)
    terminal.type(`${answer}\r`)
  }
  await terminal.until(screen => screen.includes('Copied 2 items.'))
  expect(terminal.text()).toContain(String.raw`evil\r\u001b[2K\u202enice`)
  expect(saved(p)[1]).toContain('LOCAL_API_KEY')
  expect(saved(p)[1]).not.toContain('docs')
})

test('takes the servers that Codex saved, and its providers, profiles, hooks and rules', async context => {
  const [codex, ...words] = findPeer('codex') ?? []
  if (!codex) requireProgram(context, 'codex (npx tsx scripts/peers.ts codex)')
  const p = project()
  const model = await startModel([says('From the profile.')])
  const env = { ...p.env, CODEX_HOME: `${p.root}/codex` }
  mkdirSync(`${env.CODEX_HOME}/rules`, { recursive: true })
  execFileSync(codex, [...words, 'mcp', 'add', 'all', '--', process.execPath, EVERYTHING], { env, stdio: 'pipe' })
  const toml = `model = "big"\nmodel_provider = "gpu"\nsandbox_mode = "read-only"\n${p.read('../codex/config.toml')}
[model_providers.gpu]\nbase_url = "${model.url}"\nwire_api = "chat"\nenv_key = "GPU_KEY"\nquery_params = { a = "1" }
[mcp_servers.docs]\nurl = "http://127.0.0.1:9/mcp"\nenabled = false\nenv_http_headers = { X-Api-Key = "DOCS" }
[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch stopped"`
  p.write('../codex/config.toml', toml)
  p.write('../codex/fast.config.toml', 'model = "small"')
  p.write('../codex/rules/default.rules', 'prefix_rule(pattern=["git", "push"], decision="forbidden")')
  const { code, stdout } = await p.run(['import', 'codex', '--yes'], { env })
  expect(stdout).toMatch(/"X-Api-Key":"DOCS".*query_params.*sandbox_mode.*Copied 6 items/s)
  expect(code).toBe(0)
  expect(saved(p)[0]).toContain('bash(git push *)')
  expect((await p.run(['mcp', 'test', 'all'])).code).toBe(0)
  const run = await p.run(['exec', '--trust', '--connection', 'codex-fast', 'Go.'], { env: { GPU_KEY: KEY } })
  expect([run.stdout, model.requests[0].model, p.exists('stopped')]).toEqual(['From the profile.\n', 'small', true])
})

test('a broken file is named without its text, and costs only itself', async () => {
  const p = project({
    '../user/.codex/config.toml': `\ntoken = ${KEY}`,
    '../user/.codex/rules/a.rules': 'prefix_rule(["ls"])',
  })
  const { code, stdout, stderr } = await p.run(['import', 'codex', '--yes'])
  expect([code, stdout, stderr]).toEqual([
    1,
    expect.stringContaining('Copied 1 item'),
    expect.stringContaining('config.toml:2'),
  ])
  expect(stderr).not.toContain(KEY)
})

test('a prompt that begins with "import" gets a hint, and a plugin of that name wins', async () => {
  const p = project({
    '../mine/package.json': JSON.stringify({
      name: 'mine',
      type: 'module',
      main: 'index.mjs',
      dscode: { commands: { import: 'Mine' } },
    }),
    '../mine/index.mjs': `export default { needs: ['subcommands'], setup({ subcommands }) {
      subcommands.add({ name: 'import', run: ({ args }) => ({ text: 'mine ' + args }) }) } }`,
  })
  expect((await p.run(['import', 'the', 'data'])).stderr).toContain('put the whole prompt in quotes')
  expect((await p.run(['plugin', 'add', '../mine'])).code).toBe(0)
  expect((await p.run(['import', 'claude'])).stdout).toBe('mine claude\n')
})
