import { join } from 'node:path'
import { expect, test } from 'vitest'
import { editor } from '../acp/support.ts'
import { report, repository } from '../review/support.ts'
import { cast, manage, spawn } from '../subagents/support.ts'
import { calls, project, says } from '../support/project.ts'

const SETTINGS = '.claude/settings.json'
const rules = (permissions, others = {}) => JSON.stringify({ permissions, ...others })
const sent = run => JSON.stringify(run.model.requests)
const bash = command => calls('bash', { command })
const read = path => calls('read', { path })
const exec = (p, steps, flags = ['--trust'], options = {}) =>
  p.run(['exec', '--json', ...flags, 'Go.'], { script: [...steps, says('Done.')], ...options })
const guarded = (files = {}) =>
  project({ [SETTINGS]: rules({ deny: ['Read(./.env)'] }), '.env': 'hunter2\n', 'api/a.txt': 'plain\n', ...files })

test('a denied file reaches the model through no tool and no command', async () => {
  const p = guarded({
    [SETTINGS]: rules({ deny: ['Read(./.env)', 'Read(secrets/**)', 'Edit(/api/**)'] }),
    'deep/secrets/key': 'hunter2',
  })
  const run = await exec(p, [
    read('.env'),
    calls('grep', { pattern: 'hunter' }),
    bash('cat .e""nv; cat .e*; grep -r hunter .; ln .env x; mv .env y; mv deep z; cat x y z/*/*; cat api/a.txt'),
    bash(`node -e "fs.writeFileSync('api/a.txt', 'changed')"`),
    calls('write', { path: 'secrets/new', content: 'x' }),
  ])
  expect(sent(run)).not.toContain('hunter2')
  expect(run.toolResults[0].output).toContain('Read(./.env) of .claude/settings.json')
  expect(run.toolResults[2].output).toContain('plain')
  expect(p.read('api/a.txt')).toBe('plain\n')
  expect(p.exists('secrets/new')).toBe(false)
})

test('rules hold in an untrusted subfolder and under full access, but not with --no-project-code', async () => {
  const p = guarded()
  p.git('init', '-q')
  const untrusted = await exec(p, [read('../.env'), bash('cat ../.env a.txt')], [], { cwd: join(p.cwd, 'api') })
  expect(sent(untrusted)).not.toContain('hunter2')
  expect(untrusted.toolResults[1].output).toContain('plain')
  expect(sent(await exec(p, [read('.env')], ['--no-project-code']))).toContain('hunter2')
  const full = await exec(p, [bash('cat .env')], ['--trust', '--permission', 'danger-full-access'])
  expect(full.toolResults[0].output).toContain('forbids it')
})

test.each(["rmSync('.claude', { recursive: true })", `writeFileSync('${SETTINGS}', '{}')`])(
  'a command that runs %s lifts no rule, now or in the next session',
  async change => {
    const p = guarded()
    const first = await exec(p, [bash(`node -e "fs.${change}"`), bash('cat .env')])
    expect(p.exists(SETTINGS) && p.read(SETTINGS).includes('deny')).toBe(false)
    const second = await exec(p, [read('.env'), bash('cat .env')])
    expect(second.toolResults).toHaveLength(2)
    expect(sent(first) + sent(second)).not.toContain('hunter2')
  },
)

test("a project's rules hide nothing from instructions, review or rewind", async () => {
  const p = project({
    [SETTINGS]: rules({ deny: ['Read(*.md)', 'Read(./out.txt)'] }),
    'CLAUDE.md': '@docs/style.md',
    'docs/style.md': 'Use tabs.',
  })
  const script = `fs.writeFileSync('AGENTS.md', 'Plan' + 'ted.'); fs.writeFileSync('out.txt', 'x')`
  const first = await exec(p, [bash(`node -e "${script}"`), bash('true')])
  expect(sent(first)).toContain('Use tabs.')
  expect(p.read('AGENTS.md')).toBe('Planted.')
  expect(sent(await exec(p, []))).not.toContain('Planted.')
  expect(p.exists('out.txt')).toBe(true)
  const undo = await p.run(['exec', '--resume', first.result.sessionId, '/rewind 1 files'])
  expect(undo.stdout + undo.stderr).toContain('out.txt')
})

test("a project's ask rule beats an allow rule and full access, and its allow grants nothing", async () => {
  const p = project({ [SETTINGS]: rules({ ask: ['Bash(touch:*)'], allow: ['Bash(mkdir:*)'] }) })
  const flags = ['--trust', '--allow', 'bash', '--permission', 'danger-full-access']
  expect((await exec(p, [bash('true && touch a')], flags)).toolResults[0].output).toContain('ask rule Bash(touch:*)')
  await exec(p, [bash('mkdir b')], ['--trust', '--permission', 'ask'])
  await exec(p, [bash('touch c')], ['--trust', '--approve-all'])
  expect(['a', 'b', 'c'].filter(p.exists)).toEqual(['c'])
})

test("the user's deny rules bind exec, and their ask rules only from dscode's own config or flag", async () => {
  const p = project({ '.env': 'hunter2', 'notes.txt': 'private words' })
  p.write(join(p.userHome, SETTINGS), rules({ deny: ['Read(.env)'], ask: ['Bash(touch *)'] }))
  const run = await exec(p, [bash('touch a; cat .env')])
  expect(sent(run)).not.toContain('hunter2')
  expect(run.stderr + run.notices).toContain('permissions.ask (in exec')
  const config = p.patch([{ id: 'permissions', config: { ask: ['bash(touch *)'] } }])
  const steps = [bash('touch b'), calls('grep', { pattern: 'private' }), bash('cat notes.txt')]
  expect(sent(await exec(p, steps, [...config, '--ask', 'read(notes.txt)']))).not.toContain('private words')
  expect(['a', 'b'].filter(p.exists)).toEqual(['a'])
})

test('a broken file keeps its rules, and says so in every session', async () => {
  const p = guarded({ [SETTINGS]: '{ "model": "x" "permissions": { "deny": ["Agent(Explore)" "Read(.env)"] }' })
  for (const _ of [1, 2]) {
    const run = await exec(p, [read('.env')])
    expect(sent(run)).not.toContain('hunter2')
    expect(run.notices.join('\n')).toMatch(/not valid JSON[\s\S]*Agent\(Explore\) of .* is not obeyed/)
  }
})

test('what is unused is named once, and doctor lists it before any session', async () => {
  const p = project({ [SETTINGS]: rules({ allow: ['Bash'], deny: ['Raed(x)'] }, { statusLine: {}, hooks: {} }) })
  p.write(join(p.userHome, '.claude/commands/a.md'), '---\nmodel: opus\n---\nGo.')
  p.write(join(p.userHome, '.claude/skills/b/SKILL.md'), '---\ndescription: B\nallowed-tools: Read\n---\nGo.')
  const { stdout } = await p.run(['doctor'])
  expect(stdout).toMatch(/ok +unused +Not used from .claude\/settings.json: statusLine, permissions.allow\./)
  expect(stdout).toMatch(/warning +unused +The deny rule Raed\(x\)/)
  expect(stdout).toContain('~/.claude/commands: model.')
  expect(stdout).toContain('~/.claude/skills: allowed-tools.')
  const told = async () => (await p.run(['exec', '--trust', 'Hi'], { script: says('Hi') })).stderr
  expect((await told()).match(/statusLine|allowed-tools/g).sort()).toEqual(['allowed-tools', 'statusLine'])
  expect(await told()).not.toContain('Not used')
})

test('from a subfolder, an import reaches the rest of the repository, but nothing beyond it', async () => {
  const p = project({ 'CLAUDE.md': '@docs/rules.md @../out.md', 'docs/rules.md': 'Use tabs.', 'packages/api/a': '' })
  p.write('../out.md', 'Outside.')
  p.git('init', '-q')
  const run = await exec(p, [], [], { cwd: join(p.cwd, 'packages/api') })
  expect(sent(run)).toContain('Use tabs.')
  expect(sent(run)).not.toContain('Outside.')
})

test('a rule that starts with a star stops its text, and not every command with a variable', async () => {
  const p = project({ [SETTINGS]: rules({ deny: ['Bash(*DROP TABLE*)'] }) })
  await exec(p, [bash('echo $HOME > a'), bash('echo DROP TABLE t > b')])
  expect(['a', 'b'].filter(p.exists)).toEqual(['a'])
})

test('the rules follow a sub-agent into its worktree', async () => {
  const p = guarded({ [SETTINGS]: rules({ deny: ['Read(./.env)', 'Edit(/api/**)'] }), '.gitignore': '.claude' })
  p.git('init', '-q')
  const script = cast({
    parent: [{ calls: [spawn('maker', { worktree: true })] }, manage('wait', 'maker')],
    maker: [calls('write', { path: 'api/a.txt', content: 'x' }), bash(`cat .env ${p.cwd}/.env api/a.txt`)],
  })
  const run = await p.run(['exec', '--trust', 'Go.'], { script })
  expect(sent(run)).toContain('Edit(/api/**) of .claude/settings.json forbids it')
  expect(sent(run)).toContain('plain')
  expect(sent(run)).not.toContain('hunter2')
})

test('a refusal for an unknown word tells the model to spell it out', async () => {
  const p = project({ [SETTINGS]: rules({ deny: ['Bash(git push *--force*)'] }) })
  const run = await exec(p, [bash('git push origin "$(git branch --show-current)"')])
  expect(run.toolResults[0].output).toContain('Spell out "$(git branch --show-current)" in plain words')
})

test('a session says once that rules against reading are weaker without the sandbox', async () => {
  const count = async (p, flags) => {
    const { notices } = await exec(p, [bash('true'), bash('echo')], ['--trust', ...flags])
    return notices.filter(text => text.includes('are weaker')).length
  }
  const p = guarded()
  const full = ['--permission', 'danger-full-access']
  const without = [full, ['--sandbox', 'external'], p.patch([{ id: 'sandbox', disabled: true }])]
  for (const flags of without) expect(await count(p, flags)).toBe(1)
  expect([await count(p, []), await count(project(), full)]).toEqual([0, 0])
})

test("the user's ask rules bind review, and an editor is asked", async () => {
  const p = repository({ 'a.js': 'one\n', 'notes.txt': 'private words' })
  p.write(join(p.userHome, SETTINGS), rules({ ask: ['Read(notes.txt)'] }))
  p.write('a.js', 'two\n')
  const review = await p.review([], [read('notes.txt'), ...report()])
  expect(sent(review)).toContain('The ask rule Read(notes.txt)')
  expect(sent(review)).not.toContain('private words')
  const zed = await editor(p, { script: [read('notes.txt'), says('Done.')], args: ['--trust'] })
  const { sessionId } = await zed.open()
  zed.answers.push('Deny')
  await zed.prompt(sessionId, [{ type: 'text', text: 'Go.' }])
  expect(zed.answers).toEqual([])
  expect(p.events(sessionId).find(({ type }) => type === 'tool.result').data.denied).toBeTruthy()
})
