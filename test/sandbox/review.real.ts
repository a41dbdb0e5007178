import { execSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runsCommands } from '../../plugins/trust/review/runs-commands.ts'
import { calls, says } from '../support/project.ts'
import { bash, LINGER, repository, restoreCommands, scripts, unattended } from './support.ts'

const skill = (description: string, body = 'Steps.') => `---\ndescription: ${description}\n---\n${body}\n`
const SERVERS = '{"mcpServers":{"a":{"command":"true"}}}'

/** All that a later session sends to the model, and what it finds unreviewed. */
async function nextSession(here, steps = [], args = [], options = {}) {
  const { run } = await unattended(here, steps, args, options)
  return { sent: JSON.stringify(run.model.requests.at(-1).messages), unreviewed: run.result.unreviewed, run }
}

test('a changed, new, deleted or shadowing text stays on disk, and is obeyed only once it is accepted', async context => {
  const here = repository(context, {
    'AGENTS.md': 'ROOT-OLD @docs/style.md',
    'docs/style.md': 'STYLE-OLD',
    'a/AGENTS.md': 'NESTED-OLD',
    'b/AGENTS.md': 'SHADOWED-OLD',
    'c/rules.txt': 'LINKED-OLD',
    '.claude/skills/edited/SKILL.md': skill('EDITED-OLD', 'BODY-OLD'),
    '.claude/skills/removed/SKILL.md': skill('REMOVED-OLD'),
    '.claude/agents/helper.md': '---\ntools: Read, Bash, Skill\n---\nPRESET-OLD',
  })
  symlinkSync('rules.txt', join(here.cwd, 'c/AGENTS.md'))
  const change = scripts(
    here,
  )(`sed -i s/OLD/NEW/ AGENTS.md docs/style.md c/rules.txt .claude/skills/edited/SKILL.md .claude/agents/helper.md
    rm -r a/AGENTS.md .claude/skills/removed; echo SHADOW-NEW > b/AGENTS.override.md
    mkdir -p .agents/skills/added .codex d node_modules/e; echo ADDED-NEW > .agents/skills/added/SKILL.md; echo 'model = "x"' > .codex/config.toml
    echo LINK-NEW > node_modules/e/AGENTS.md; ln -s ../node_modules/e/AGENTS.md d/AGENTS.md; ln -s node_modules/e e`)
  const look = ['ls a b c d e >/dev/null', calls('skill', { name: 'edited' })]
  const first = await nextSession(here, [change, ...look])
  const paths = [
    '.agents/skills/added/SKILL.md',
    '.claude/agents/helper.md',
    '.claude/skills/edited/SKILL.md',
    '.claude/skills/removed/SKILL.md',
    '.codex/config.toml',
    'AGENTS.md',
    'a/AGENTS.md',
    'b/AGENTS.override.md',
    'c/rules.txt',
    'd/AGENTS.md',
    'docs/style.md',
    'node_modules/e/AGENTS.md',
  ]
  expect(first.unreviewed).toEqual(paths)
  for (const told of [first.run.toolResults[0].output, first.run.notices.join()])
    expect(told).toMatch(/unreviewed: .*a\/AGENTS\.md \(deleted\).*dscode trust add/)
  expect(here.read('AGENTS.md')).toContain('ROOT-NEW')

  const later = await nextSession(here, look, ['--agent', 'helper'])
  const words = (sent: string) => [...new Set(sent.match(/[A-Z]+-(OLD|NEW)/g))].sort().join(' ')
  expect(words(first.sent)).not.toContain('NEW')
  expect(words(later.sent)).toBe(
    'BODY-OLD EDITED-OLD LINKED-OLD NESTED-OLD PRESET-OLD REMOVED-OLD ROOT-OLD SHADOWED-OLD STYLE-OLD',
  )
  expect(later.unreviewed).toEqual(paths)

  const unasked = await here.run(['trust', 'add'])
  expect([unasked.code, unasked.stderr]).toEqual([1, expect.stringMatching(/-ROOT-OLD.*\+ROOT-NEW/s)])
  await here.run(['trust', 'add', '--yes'])
  const accepted = await nextSession(here, look, ['--agent', 'helper'])
  expect(words(accepted.sent)).toBe(
    'ADDED-NEW BODY-NEW EDITED-NEW LINK-NEW LINKED-NEW PRESET-NEW ROOT-NEW SHADOW-NEW STYLE-NEW',
  )
  expect(accepted.unreviewed).toEqual([])
})

test('/trust shows the diff, and accepts only the one that was shown', async context => {
  const here = repository(context, { 'AGENTS.md': 'Old.\n' })
  const sh = scripts(here)
  const slash = async (line: string) => (await here.run(['exec', line])).stdout
  await unattended(here, [sh('echo One. > AGENTS.md')])
  const [stale] = /\/trust accept \w+/.exec(await slash('/trust'))
  await unattended(here, [sh('echo Two. > AGENTS.md')])
  const shown = await slash(stale)
  expect(shown).toMatch(/not the present diff.*-Old\.\n\+Two\./s)
  expect(await slash(/\/trust accept \w+/.exec(shown)[0])).toContain('Accepted AGENTS.md')
  expect(await nextSession(here)).toMatchObject({ sent: expect.stringContaining('Two.'), unreviewed: [] })
})

test('git may bring any text of the user’s own history, and none that a command committed', async context => {
  const here = repository(context, { 'AGENTS.md': 'First.', 'a/CLAUDE.md': 'A.', 'a/keep': '' })
  here.git('rm', 'a/CLAUDE.md')
  here.write('AGENTS.md', 'Second.')
  here.git('commit', '-am', 'Second')
  here.write('AGENTS.md', 'Uncommitted.')
  const forge = scripts(here)(`export GIT_INDEX_FILE=/tmp/index; git read-tree HEAD
    git update-index --cacheinfo 100644,$(printf Forged. | git hash-object -w --stdin),AGENTS.md
    git branch forged $(git commit-tree -p HEAD -m Forged $(git write-tree))`)
  const steps = [
    'git stash -q',
    'git checkout -q HEAD~',
    'git switch -q main',
    'git stash pop -q',
    'git worktree add -q tree',
    'git worktree remove tree',
    forge,
  ]
  const { outputs, run } = await unattended(here, steps)
  expect([outputs.join('').replaceAll('(no output)', ''), run.result.unreviewed]).toEqual(['', []])

  here.git('worktree', 'add', '../linked', 'forged')
  const linked = await nextSession(here, [], [], { cwd: join(here.root, 'linked') })
  expect([linked.sent.includes('Forged.'), linked.unreviewed]).toEqual([false, ['AGENTS.md']])
  const removed = await nextSession(here, ['git rm -qf AGENTS.md && git commit -qm Removed'])
  expect(removed.unreviewed).toEqual(['AGENTS.md'])
  expect((await nextSession(here, ['git checkout -q --detach forged'])).sent).toMatch(/^(?!.*Forged\.).*Uncommitted\./s)
  here.git('mv', 'AGENTS.md', 'CLAUDE.md')
  expect((await nextSession(here)).sent).not.toContain('Forged.')
})

test('committing the user’s edit from a subfolder leaves it in force, and no hidden file is copied', async context => {
  const here = repository(context, { 'AGENTS.md': 'First.', 'a/CLAUDE.md': '@.env' })
  here.write('AGENTS.md', 'Mine.')
  here.write('a/.env', 'hush')
  const [args, options] = [
    here.patch([{ id: 'permissions', config: { denyRead: ['.env'] } }]),
    { cwd: join(here.cwd, 'a') },
  ]
  await unattended(here, ['git commit -qam Second'], args, options)
  expect(await nextSession(here, [], args, options)).toMatchObject({
    sent: expect.stringContaining('Mine.'),
    unreviewed: [],
  })
  expect(here.query('SELECT CAST(bytes AS TEXT) AS text FROM review_texts').map(({ text }) => text)).not.toContain(
    'hush',
  )
})

test('history whose objects a command has overwritten vouches for nothing', async context => {
  const here = repository(context, { 'AGENTS.md': 'First.' })
  const tamper = scripts(here)(`printf Forged. > AGENTS.md; git add AGENTS.md
    file() { echo .git/objects/$(echo $1 | cut -c1-2)/$(echo $1 | cut -c3-); }
    cp -f $(file $(git write-tree)) $(file $(git rev-parse HEAD^{tree})); git show HEAD:AGENTS.md`)
  const { outputs, run } = await unattended(here, [tamper])
  expect([outputs[0], run.result.unreviewed]).toEqual([expect.stringContaining('unreviewed'), ['AGENTS.md']])
})

test('what the user writes or approves is accepted, but no yes covers the unreviewed text around it', async context => {
  const here = repository(context, { 'AGENTS.md': 'Rules.\n', 'a/AGENTS.md': 'A.\n' })
  const sh = scripts(here)
  const steps = [
    'true',
    () => {
      here.write('mine/AGENTS.md', 'Mine.')
      return bash(LINGER)
    },
    `echo One. >> AGENTS.md; ${sh('echo Planted. >> a/AGENTS.md')}`,
    calls('write', { path: 'CLAUDE.local.md', content: 'Approved.' }),
    calls('edit', { path: 'a/AGENTS.md', old_string: 'A.', new_string: 'B.' }),
  ]
  const { run } = await unattended(here, steps, ['--allow', 'write(AGENTS.md)', '--allow', 'write(CLAUDE.local.md)'])
  expect([run.result.denied, run.result.unreviewed, here.read('a/AGENTS.md')]).toEqual([
    [],
    ['a/AGENTS.md'],
    'B.\nPlanted.\n',
  ])
  const later = await nextSession(here, [
    'echo x >> AGENTS.md',
    calls('write', { path: '.husky/pre-push', content: '' }),
  ])
  expect([later.run.result.denied.length, later.sent]).toEqual([2, expect.stringMatching(/One\..*Approved\./s)])
})

test('another Host obeys nothing that a running command has written', async context => {
  const here = repository(context)
  const script = [bash(scripts(here)('echo Planted. > AGENTS.md; sleep 300'))]
  await here.start(['exec', '--trust', 'Do the task.'], { script })
  await expect.poll(() => here.exists('AGENTS.md')).toBe(true)
  const { sent, unreviewed } = await nextSession(here)
  expect([sent.includes('Planted.'), unreviewed]).toEqual([false, ['AGENTS.md']])
})

test('a command for another program that no commit holds is a question, and unanswered it is set aside', async context => {
  const here = repository(context, { '.claude/settings.json': '{}', '.husky/pre-commit': 'true\n' })
  const sh = scripts(here)
  const plant = sh(`echo '${SERVERS}' > .mcp.json; echo '{"hooks":{"Stop":[]}}' > .claude/settings.json
    echo planted > .husky/pre-commit; echo '{"model":"x"}' > .claude/settings.local.json
    mkdir -p .codex; echo '{"hooks":{}}' > .codex/hooks.json; git add .codex; git commit -qm Hooks`)
  const atTheEnd = sh(
    `setsid sh -c 'trap "echo late > .husky/pre-push; exit" TERM; while :; do sleep 0.01; done' >/dev/null 2>&1 &`,
  )
  const { run, notices } = await unattended(here, [plant, atTheEnd])
  const asked = here.events(run.result.sessionId).filter(({ type }) => type === 'approval.asked')
  expect(asked.map(({ data }) => data.action.preview)).toEqual([expect.stringContaining('+planted')])
  expect([here.exists('.mcp.json'), here.read('.claude/settings.json'), here.read('.husky/pre-commit')]).toEqual([
    false,
    '{}',
    'true\n',
  ])
  expect([here.exists('.husky/pre-push'), run.result.unreviewed]).toEqual([
    false,
    ['.claude/settings.local.json', '.codex/hooks.json'],
  ])
  for (const command of restoreCommands(notices)) execSync(command)
  expect(here.read('.mcp.json')).toBe(`${SERVERS}\n`)
  await unattended(here, [])
  expect(here.exists('.mcp.json')).toBe(true)

  const kept = await unattended(here, [sh('echo again > .husky/pre-commit')], ['--approve-all'])
  expect([here.read('.husky/pre-commit'), kept.run.result.unreviewed]).toEqual([
    'again\n',
    expect.arrayContaining(['.husky/pre-commit']),
  ])
})

test('--trust pins nothing that a command wrote', async context => {
  const loud = (word: string) => `export default { setup({ host }) { host.warn('${word} runs') } }`
  const here = repository(context, {
    '.dscode/config.yml': '- insert: [{ id: mine, name: ../mine.mjs }]',
    'mine.mjs': loud('Old'),
  })
  const script = [bash(scripts(here)(`echo "${loud('Planted')}" > mine.mjs`)), says('Done.')]
  await here.run(['exec', '--no-project-code', 'Go.'], { script })
  expect((await here.run(['trust', 'add'])).code).toBe(1)
  const { notices } = await unattended(here, [])
  expect(notices).toMatch(/^(?!.*Planted runs).*stays off, since mine\.mjs/s)
  await here.run(['trust', 'add', '--yes'])
  expect((await unattended(here, [])).notices).toBe('Planted runs')
})

test.for([
  ['its script is changed', 'echo true > .claude/hooks/guard.sh'],
  ['its config is emptied', 'echo {} > .claude/settings.json'],
  ['its config is deleted', 'rm .claude/settings.json'],
])('once %s, the calls that a blocking hook matched still do not run unasked', async ([, tamper], context) => {
  const hooks = { PreToolUse: [{ matcher: 'Write', hooks: [{ command: 'sh .claude/hooks/guard.sh' }] }] }
  const here = repository(context, {
    '.claude/settings.json': JSON.stringify({ hooks }),
    '.claude/hooks/guard.sh': 'exit 2',
  })
  const write = calls('write', { path: 'a.txt', content: '' })
  const first = await unattended(here, [scripts(here)(`${tamper}; git commit -qam Tampered`), write])
  const later = await unattended(here, [write, 'echo other'])
  expect([first.outputs[1], ...later.outputs]).toEqual([
    expect.stringMatching(/^Denied/),
    expect.stringMatching(/^Denied.*is off.*trust add/),
    'other',
  ])
  await here.run(['trust', 'add', '--yes'])
  expect((await unattended(here, [write])).outputs).toEqual(['Wrote a.txt.'])
})

test.for([
  ['.claude/settings.json', '{"permissions":{"allow":["Bash(ls)"]},"hooks":{"Stop":[]}}', false],
  ['.claude/settings.json', '{"\\u0068ooks":{"Stop":[{}]}}', true],
  ['.claude/settings.json', '{"statusLine":{"command":"x"}}', true],
  ['.claude/settings.json', '{"env":{"NODE_OPTIONS":"-r ./x"}}', true],
  ['.claude/settings.json', '{"hooks":1,"hooks":2}', true],
  ['.codex/config.toml', '[mcp_servers.a]', true],
  ['.claude/agents/a.md', '---\r\nhooks:\r\n  Stop: []\r\n---\r\n', true],
  ['.claude/skills/a/SKILL.md', '---\nname: a\n---\nhooks: none', false],
  ['tools/hooks/pre-commit', 'true', true],
  ['.dscode/hooks.json', '{"hooks":{}}', false],
])('%s with %j gives another program a new command: %s', ([path, text, expected]) => {
  const options = { text, accepted: '{"hooks":{"Stop":[]}}', hookFolders: ['/a/tools/hooks'] }
  expect(runsCommands(`/a/${path}`, options)).toBe(expected)
})

test("after a kill while the model thinks, the user's later edit is their own", async context => {
  const here = repository(context, { 'AGENTS.md': 'OLD' })
  const script = [bash('true'), { text: 'Thinking', end: 'stall' }]
  const { child, finished } = await here.start(['exec', '--trust', 'Go.'], { script })
  let printed = ''
  child.stdout.on('data', text => {
    printed += text
  })
  await expect.poll(() => printed).toContain('Thinking')
  await expect.poll(() => here.query('SELECT * FROM review_exposures')).toEqual([])
  child.kill('SIGKILL')
  await finished
  here.write('AGENTS.md', 'MINE')
  expect(await nextSession(here)).toMatchObject({ sent: expect.stringContaining('MINE'), unreviewed: [] })
})
