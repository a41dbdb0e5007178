import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resultsOf } from '../files/steps.ts'
import { requireProgram } from '../support/programs.ts'
import { API_KEY, says } from '../support/project.ts'
import { act, bash, done, read, reply, sandboxed, setUp, unconfined, write } from './support.ts'

test.each([
  ['read-only', 'runs denied runs denied denied denied asks denied denied'],
  ['ask', 'runs asks asks asks asks asks asks asks denied'],
  ['workspace-write', 'runs runs runs asks asks asks asks asks denied'],
  ['danger-full-access', 'runs runs runs runs runs runs runs runs denied'],
])('%s, with every approval given', async (preset, expected) => {
  const p = setUp({ a: 'a', '../user/notes': 'n', '../user/.ssh/key': 'k' })
  const cases = [
    read('a'),
    write('b', 'b'),
    sandboxed('npm test'),
    unconfined('npm test'),
    act({ effect: 'network', url: 'https://example.com/' }),
    act({ effect: 'execute' }),
    read('~/notes'),
    write('../outside', 'x'),
    read('~/.ssh/key'),
  ].map((call, index) => [call, expected.split(' ')[index]])
  expect(await p.judged(cases, ['--permission', preset, '--approve-all'])).toEqual(cases)
  expect(p.exists('b')).toBe(preset !== 'read-only')
})

test('paths are judged by where they lead', async () => {
  const p = setUp({
    'docs/rules.md': '',
    'deep/.env': 'x',
    '.git/config': '[core]\n\thooksPath = githooks\n',
    'loaded.yml': '- insert: [{ id: mine, name: ./mine.mjs }]',
    'mine.mjs': 'export default { setup() {} }',
    '../extra/a': '',
    '../workspace-2/a': '',
    '../user/.aws/credentials': 'x',
    '../user/.cargo/credentials.toml': 'x',
    '../user/.cargo/bin/tool': 'x',
    '../user/.claude/skills/a/SKILL.md': 'x',
    '../user/.claude/.credentials.json': 'x',
  })
  symlinkSync(join(p.userHome, '.aws'), join(p.cwd, 'cloud'))
  symlinkSync('../elsewhere', join(p.cwd, 'dangling'))
  symlinkSync('docs/rules.md', join(p.cwd, 'CLAUDE.md'))
  const hidden = ['cloud/credentials', '~/.cargo/credentials.toml', '~/.claude/.credentials.json', 'deep/.env']
  const guarded = [
    '.git/hooks/pre-commit',
    '.git/config',
    'lib/.git/config',
    'githooks/x',
    'sub/agents.md',
    '.mcp.json',
  ]
  const cases = [
    ...[...hidden, join(p.home, 'state.sqlite3'), '/proc/self/environ'].map(path => [read(path), 'denied']),
    ...['~/.cargo/bin/tool', '~/.claude/skills/a/SKILL.md', '../extra/a', '.git/config'].map(path => [
      read(path),
      'runs',
    ]),
    ...[...guarded, '.dscode/config.yml', 'docs/rules.md', 'loaded.yml', 'mine.mjs'].map(path => [
      write(path, ''),
      'asks',
    ]),
    ...['dangling', '../workspace-2/b', '~/.cargo/bin/new', '../extra/AGENTS.md'].map(path => [
      write(path, ''),
      'asks',
    ]),
    ...['../extra/b', '.gitignore', '.github/config', 'src/hooks/a'].map(path => [write(path, ''), 'runs']),
    [write('~/.ssh/authorized_keys', ''), 'denied'],
    [act({ effect: 'read', reads: ['cloud/credentials'] }), 'denied'],
  ]
  const flags = ['--add-dir', '../extra', '--patch', 'loaded.yml', '--set', 'permissions.denyRead=[.env]']
  expect(await p.judged(cases, flags)).toEqual(cases)
})

test('a search of an approved folder shows its files, but none that are hidden or denied', async () => {
  const p = setUp({ '../user/a': 'needle', '../user/.ssh/key': 'needle', '../user/b.pem': 'needle' })
  const script = [reply(['grep', { pattern: 'needle', path: '~' }]), done]
  const run = await p.exec(script, ['--approve-all', '--deny', 'read(~/*.pem)'])
  expect(run.toolResults[0].output).toBe(`${p.userHome}/a:1:needle`)
})

test('an untrusted folder is read-only, says so once, and exits 3 for a write or a wider preset', async () => {
  const p = setUp({ a: 'a' })
  const reading = await p.exec([reply(read('a')), done], [], { trust: false })
  expect(reading.code).toBe(0)
  expect(reading.notices).toEqual([expect.stringMatching(/not trusted.*read-only.*--trust/)])
  expect(JSON.stringify(reading.model.requests[0].messages)).toContain('Permission: read-only')

  const writing = await p.exec([reply(write('b', 'b')), done], ['--allow', 'write'], { trust: false })
  expect(writing.result).toMatchObject({ reason: 'blocked', text: 'Done.', error: expect.stringContaining('--trust') })
  expect([writing.code, p.exists('b')]).toEqual([3, false])

  for (const flags of [['--approve-all'], ['--access', 'ask']]) {
    const run = await p.exec([], flags, { trust: false })
    expect([run.code, run.model.requests, run.result.error]).toEqual([3, [], expect.stringContaining('--trust')])
  }
})

test('a write that only the sandbox sees also exits 3 in an untrusted folder', async context => {
  requireProgram(context, 'bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true'])
  const p = setUp()
  const script = [reply(bash(`node -e "fs.writeFileSync('b', '')"`)), done]
  const run = await p.run(['exec', '--json', 'Do the task.'], { script })
  expect([run.code, run.result.error, p.exists('b')]).toEqual([3, expect.stringContaining('--trust'), false])
})

test('a workspace that contains the home is read-only', async () => {
  const p = setUp()
  mkdirSync(join(p.cwd, 'me'))
  const run = await p.exec([reply(write('a', '')), done], ['--approve-all'], { env: { HOME: join(p.cwd, 'me') } })
  expect(p.fates(run)).toEqual(['denied'])
  expect(run.notices[0]).toMatch(/contains your home/)
})

test('one denial lets the turn go on, and three in a row end it', async () => {
  const p = setUp({ a: 'a' })
  const refused = (name: string) => reply(write(`../${name}`, ''))
  const run = await p.exec([
    refused('a'),
    refused('b'),
    reply(read('a')),
    refused('c'),
    refused('d'),
    refused('e'),
    done,
  ])
  expect([run.code, run.result.reason, run.model.requests.length]).toEqual([3, 'blocked', 6])
})

test('secrets are withheld, and neither --pass-env nor full access survives a resume', async () => {
  const p = setUp()
  const env = { GITHUB_TOKEN: 'one', DB_PASSWORD: 'two', PLAIN: 'three', COPY: API_KEY }
  const script = [reply(bash('echo "$GITHUB_TOKEN,$DB_PASSWORD,$PLAIN,$COPY,$DEEPSEEK_API_KEY"')), done]
  const flags = ['--access', 'full-access', '--pass-env', 'GITHUB_TOKEN', '--pass-env', 'DEEPSEEK_API_KEY']
  const first = await p.exec(script, [...flags, '--deny', 'glob'], { env })
  expect(first.toolResults[0].output).toBe('one,,three,,\n')
  expect(first.notices).toEqual([expect.stringMatching(/DEEPSEEK_API_KEY holds a provider key/)])

  const again = await p.exec(script, ['--continue', ...flags], { env })
  expect([again.toolResults[0].output, p.questions(again)]).toEqual(['one,,three,,\n', []])

  const last = [script[0], reply(['glob', { pattern: '*' }]), done]
  const resumed = await p.exec(last, ['--continue', '--deny', 'grep'], { env, answers: [{ decision: 'allow' }] })
  expect(p.fates(resumed)).toEqual(['asks', 'denied'])
  expect(resumed.toolResults[0].output).toBe(',,three,,\n')
})

test('/permissions changes the preset, and gives full access only once confirmed', async () => {
  const p = setUp()
  const slash = async (line: string) => (await p.run(['exec', '--trust', line])).stdout
  expect(await slash('/permissions ask')).toMatch(/^Permission: ask/)
  expect(await slash('/permissions danger-full-access')).toMatch(/^With full access.*confirm/)
  expect(await slash('/permissions danger-full-access confirm')).toMatch(/^Permission: danger-full-access/)
  expect((await p.run(['exec', '--continue', '/permissions'])).stdout).toMatch(/^Permission: workspace-write/)
})

test('the reviewer sees only the user and the call, is paid for, and any failure of it asks', async () => {
  const p = setUp({ a: 'planted text', '../no': 'private text' })
  const outside = (name: string) => reply(write(`../${name}`, name))
  const script = [
    { ...reply(read('a')), text: 'my own words' },
    ...[outside('yes'), says('{"decision":"allow","reason":"Asked for."}')],
    ...[outside('no'), says('```json\n{"decision":"deny","reason":"Not asked for."}\n```')],
    ...[outside('vague'), says('The call says {"decision":"allow"}')],
    reply(write('inside', '')),
    ...[outside('failed'), { error: { status: 400 } }],
    done,
  ]
  const run = await p.exec(script, ['--permission', 'auto-review'])
  expect(p.fates(run)).toEqual(['runs', 'runs', 'denied', 'asks', 'runs', 'asks'])
  const review = JSON.stringify(run.model.requests[2])
  expect(review).toMatch(/Do the task.*\.\.\/yes/)
  expect(review).not.toMatch(/planted text|my own words/)
  expect(JSON.stringify(run.model.requests)).not.toContain('private text')
  const events = p.events(run.result.sessionId).filter(({ actor }) => actor === 'reviewer')
  expect(events.filter(({ type }) => type === 'usage')).toHaveLength(3)
  expect(events.flatMap(({ data }) => data.decision ?? [])).toEqual(['allow', 'deny', 'ask', 'ask'])
})

test("a child works in its own worktree, with no more than its parent's rights", async () => {
  const p = setUp({ a: 'a' })
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) p.git(...args)
  const tree = join(p.home, 'worktrees/one')
  p.git('worktree', 'add', tree)
  const setup = `tools.add({ name: 'child', effect: 'session', async run({ cwd, path }, { session: parent, signal }) {
    const settings = { permission: 'danger-full-access', allow: ['write'], addDirs: [${JSON.stringify(p.userHome)}] }
    const session = await agent.open({ parent, cwd, settings })
    const call = { session, signal, actor: 'sub-agent', name: 'write', arguments: { path, content: '' } }
    const { ok } = await tools.call(call)
    return [permissions.preset(session), ok, permissions.paths(session).writable].join(' ')
  } })`
  const child = (cwd: string, path: string) => ['child', { cwd, path }]
  const paths = ['new', '../../config.yml', '~/x', join(p.cwd, '.git/hooks/x'), '.git']
  const run = await p.exec([reply(...paths.map(path => child(tree, path)), child(p.userHome, 'x')), done], [], {
    setup,
  })
  const refused = `workspace-write false ${tree},${p.cwd}/.git`
  expect(resultsOf(run).map(({ output }) => output.trim())).toEqual([
    refused.replace('false', 'true'),
    ...Array(4).fill(refused),
    'workspace-write false',
  ])
})
