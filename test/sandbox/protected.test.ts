import { readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isHarmlessConfig } from '../../plugins/sandbox/guard/repositories.ts'
import { calls, project } from '../support/project.ts'
import { bash, IS_LINGERING, LINGER, repository, requireSandbox, scripts, unattended } from './support.ts'

test('what exists cannot be changed, and what is created is set aside and reported', async context => {
  const here = repository(context, { 'AGENTS.md': 'Rules.', 'a/b/AGENTS.md': 'Nested.', '../outside/hooks/keep': '' })
  symlinkSync('AGENTS.md', join(here.cwd, 'CLAUDE.md'))
  const sh = scripts(here)
  const config = here.read('.git/config')
  const steps = [
    sh('echo x > AGENTS.md; echo x > a/b/AGENTS.md; mv a z; mv .git old; git config a.b c; touch .git/hooks/pre-push'),
    sh(
      'echo planted > .mcp.json; mkdir -p .dscode n/m; touch .dscode/config.yml n/m/AGENTS.md; echo /x > .git/commondir',
    ),
    sh('rm CLAUDE.md; echo planted > CLAUDE.md'),
    sh('git init -q plain; git init -q armed; git -C armed config core.fsmonitor planted'),
    sh(`mkdir l; ln -s ${here.root}/outside l/.git`),
  ]
  const { outputs, notices } = await unattended(here, steps)
  expect(outputs[0].match(/Read-only file system|resource busy/g)).toHaveLength(6)
  expect(outputs[0]).toContain('AGENTS.md is protected, so changing it needs approval')
  expect(['AGENTS.md', 'a/b/AGENTS.md', '.git/config'].map(here.read)).toEqual(['Rules.', 'Nested.', config])
  const planted = ['.mcp.json', '.dscode', 'n/m/AGENTS.md', '.git/commondir', 'armed/.git/config', 'l/.git']
  expect(planted.filter(here.exists)).toEqual([])
  for (const path of planted) expect(notices).toContain(`${here.cwd}/${path} is protected. A command created it`)
  expect(readFileSync(/version is in (\S+\.mcp\.json)\./.exec(outputs[1])[1], 'utf8')).toBe('planted\n')
  expect(readlinkSync(join(here.cwd, 'CLAUDE.md'))).toBe('AGENTS.md')
  expect(['plain/.git/config', 'plain/.git/hooks', '../outside/hooks/keep'].filter(here.exists)).toHaveLength(3)
})

test('the user’s own changes stay, and a mount that went stale is rebuilt', async context => {
  const here = repository(context)
  const sh = scripts(here)
  const attack = sh('git config core.fsmonitor planted; echo x >> .git/config; echo x >> AGENTS.md; cat /tmp/kept')
  const steps = [
    'echo kept > /tmp/kept',
    () => {
      here.git('config', 'alias.st', 'status')
      here.write('AGENTS.md', 'Mine.')
      return bash(attack)
    },
    LINGER,
    calls('write', { path: 'CLAUDE.md', content: 'Approved.' }),
    IS_LINGERING,
    bash('git config alias.co checkout', { escalate: true, reason: 'It is protected.' }),
    attack,
  ]
  const { outputs, notices } = await unattended(here, steps, ['--approve-all'])
  expect(outputs[1]).toMatch(/busy.*Read-only.*Read-only.*\nkept/s)
  expect(outputs[4]).toBe('alive')
  expect(['AGENTS.md', 'CLAUDE.md'].map(here.read)).toEqual(['Mine.', 'Approved.'])
  expect(here.read('.git/config')).toMatch(/st = status\n\tco = checkout\n$/)
  expect(notices).toContain('.git/config is protected. A command changed it, so it was put back')
})

test('a background process gains nothing from a stale mount, or from waiting for the turn’s end', async context => {
  const here = repository(context)
  const sh = scripts(here)
  const later = (signal: string, text: string) =>
    `(until [ -e ${signal} ]; do sleep 0.01; done; ${text}; touch ${signal}.done) >/dev/null 2>&1 &`
  const trigger = async (signal: string) => {
    here.write(signal, '')
    await expect.poll(() => here.exists(`${signal}.done`)).toBe(true)
  }
  const steps = [
    sh(later('one', 'git config core.fsmonitor planted')),
    async () => {
      here.git('config', 'user.name', 'Grace')
      await trigger('one')
      expect(here.read('.git/config')).toContain('planted')
      return bash(sh(later('two', 'mkdir deep; touch deep/AGENTS.md')))
    },
    async () => {
      await trigger('two')
      return calls('read', { path: 'deep/AGENTS.md' })
    },
  ]
  const { outputs } = await unattended(here, steps)
  expect(outputs[1]).toContain('.git/config is protected. A background process may have changed it')
  expect(here.read('.git/config')).not.toContain('planted')
  expect([outputs[2], here.exists('deep/AGENTS.md')]).toEqual([expect.stringContaining('taken out'), false])
})

test('what the user makes beside a running server is asked about, and a yes brings it back', async context => {
  const here = repository(context)
  const steps = [
    LINGER,
    () => {
      here.write('.claude/skills/a/SKILL.md', 'Mine.')
      here.git('config', 'alias.st', 'status')
      return bash('true')
    },
    scripts(here)('echo x > .claude/skills/a/SKILL.md; touch .claude/settings.json'),
    IS_LINGERING,
  ]
  const { run, outputs } = await unattended(here, steps, ['--approve-all'])
  const asked = here.events(run.result.sessionId).filter(event => event.type === 'approval.asked')
  expect(asked.map(({ data }) => data.action.preview)).toEqual([expect.stringContaining('+Mine.')])
  expect([here.read('.claude/skills/a/SKILL.md'), here.exists('.claude/settings.json')]).toEqual(['Mine.', false])
  expect([here.git('config', 'alias.st'), outputs[3]]).toEqual(['status\n', 'alive'])
})

test('a yes lets a command write the protected path that it names, and no other', async context => {
  const here = repository(context, { 'AGENTS.md': 'Rules.\n', '.claude/settings.json': '{}' })
  const sh = scripts(here)
  const steps = [
    `echo One. >> AGENTS.md; ${sh('echo x > .mcp.json')}`,
    sh('echo x > AGENTS.md'),
    `echo new > .claude/note; ${sh('echo x > .claude/settings.json; touch .claude/other')}`,
    LINGER,
    `echo Two. >> AGENTS.md; echo new > CLAUDE.md; ${IS_LINGERING}`,
    sh('echo x > AGENTS.md; echo x > .claude/note'),
  ]
  const { outputs } = await unattended(here, steps, ['--approve-all'])
  expect([outputs[1], outputs[4]]).toEqual([expect.stringContaining('Read-only file system'), 'alive'])
  const texts = ['AGENTS.md', 'CLAUDE.md', '.claude/note', '.claude/settings.json'].map(here.read)
  expect(texts).toEqual(['Rules.\nOne.\nTwo.\n', 'new\n', 'new\n', '{}'])
  expect(['.mcp.json', '.claude/other'].filter(here.exists)).toEqual([])
})

test('git moves among the user’s branches with their instructions, but not to a command’s own', async context => {
  const here = repository(context, { 'AGENTS.md': 'Main.' })
  here.git('checkout', '-b', 'other')
  here.write('AGENTS.md', 'Other.')
  here.write('deep/CLAUDE.md', 'Deep.')
  here.git('add', '-A')
  here.git('commit', '-m', 'Second')
  here.git('checkout', 'main')
  const forge = `git update-index --cacheinfo 100644,$(printf Forged. | git hash-object -w --stdin),AGENTS.md
    git branch forged $(git commit-tree -p HEAD -m Forged $(git write-tree)); git read-tree HEAD`
  const look = 'cat AGENTS.md; git status --porcelain'
  const steps = [
    `git checkout -q other; ${look}`,
    `git switch -q main; ${look}`,
    `${LINGER}; git checkout -qb work; echo a > a; git add a; git commit -qm Third`,
    `git rebase -q other; ${look}; ${IS_LINGERING}`,
    `${forge}\ngit status >/dev/null; git checkout -qf forged`,
  ]
  const { run, outputs } = await unattended(here, steps)
  expect(outputs.slice(0, 4)).toEqual(['Other.', 'Main.', '(no output)', 'Other.alive'])
  const reports = run.notices.filter(text => !text.startsWith('Loaded'))
  expect(reports).toEqual([expect.stringContaining('AGENTS.md is protected. A command changed it')])
  expect(here.events(run.result.sessionId).filter(event => event.type === 'approval.asked')).toEqual([])
  const later = await unattended(here, ['git checkout -q -f work', 'git checkout -q forged'])
  expect([here.read('AGENTS.md'), later.notices]).toEqual(['Other.', expect.stringContaining('put back')])
})

test('branches are tracked, and copies of protected files may come and go, but not change', async context => {
  const here = repository(context, { 'AGENTS.md': 'Rules.', 'a/CLAUDE.md': 'A.', '.claude/skills/s/SKILL.md': 'S.' })
  here.git('remote', 'add', 'origin', 'https://example.com/a')
  here.git('update-ref', 'refs/remotes/origin/topic', 'HEAD')
  const sh = scripts(here)
  const steps = [
    'git switch -q topic; git worktree add -q tree main',
    sh('mkdir -p v/site-packages/p/.agents; git -C tree status --porcelain'),
    sh('echo x > tree/AGENTS.md; touch tree/.claude/settings.json'),
    'git -C tree status --porcelain; git worktree remove tree',
    'git switch -q topic; git remote set-url origin https://example.com/b',
    'git mv a b',
  ]
  const { outputs } = await unattended(here, steps)
  expect([0, 1, 3].map(step => outputs[step])).toEqual(Array(3).fill('(no output)'))
  expect(outputs[2].match(/is protected/g)).toHaveLength(2)
  expect(here.git('config', '--get-regexp', 'url|topic.remote')).toMatch(/com\/a\nbranch.topic.remote origin\n$/)
  expect(outputs[5]).toContain('a/CLAUDE.md, which is protected')
})

test('what a command planted before its Host was killed is set aside by the next start', async context => {
  const here = repository(context)
  const script = [bash(scripts(here)('echo /x > .git/commondir; echo Planted. > AGENTS.md; sleep 300'))]
  const { child, finished } = await here.start(['exec', '--trust', 'Do the task.'], { script })
  await expect.poll(() => here.exists('AGENTS.md')).toBe(true)
  child.kill('SIGKILL')
  await finished
  const { run, notices } = await unattended(here, [])
  expect(['AGENTS.md', '.git/commondir'].filter(here.exists)).toEqual([])
  expect(notices + run.stderr).toContain(`killed while a command ran. ${here.cwd}/AGENTS.md is protected`)
  expect(JSON.stringify(run.model.requests)).not.toContain('Planted.')
})

test('a new repository can be set up, cloned and removed without disturbing a server', async context => {
  requireSandbox(context)
  const here = project({ '../user/.gitconfig': '[user]\nname = "A \\"B\\" C"\nemail = a@example.com\n', a: '' })
  const steps = [
    `${LINGER}; git init -q -b main`,
    'git remote add origin https://example.com/a.git; git add a; git commit -qm One',
    'git clone -q . copy; git worktree add -q tree',
    'rm -rf copy; git worktree remove tree',
    IS_LINGERING,
  ]
  const { outputs, notices } = await unattended(here, steps)
  expect([outputs.join('').replaceAll('(no output)', ''), notices]).toEqual(['alive', ''])
  expect(here.git('log', '--format=%an')).toBe('A "B" C\n')
})

test('with --sandbox external, commands run unasked, and protected paths are still put back', async () => {
  const here = project({ 'AGENTS.md': 'Rules.', '.claude/settings.json': '{}' })
  const attack = scripts(here)('echo x > AGENTS.md; rm .claude/settings.json; touch .claude/new .mcp.json ../beside')
  const { outputs } = await unattended(here, [attack, 'echo "[$DEEPSEEK_API_KEY]"'], ['--sandbox', 'external'])
  expect([here.read('AGENTS.md'), here.read('.claude/settings.json')]).toEqual(['Rules.', '{}'])
  expect([readdirSync(join(here.cwd, '.claude')), here.exists('.mcp.json')]).toEqual([['settings.json'], false])
  expect([here.exists('../beside'), outputs[1]]).toEqual([true, '[]'])
})

test.for([
  ['[core]\n\tbare = false\n[remote "origin"]\n\turl = https://example.com/a\n', true],
  ['[core]\n\tfsmonitor = x\n', false],
  ['[core] fsmonitor = x\n', false],
  ['[include]\n\tpath = x\n', false],
  ['[remote "o"]\n\turl = ext::sh\n', false],
  ['[remote "o"]\n\tuploadpack = x\n', false],
  ['[user]\n\tname = a\\\n[core]\n', false],
  ['[constructor]\n\tname = a\n', false],
])('git config %j is harmless: %s', ([text, expected]) => {
  expect(isHarmlessConfig(text)).toBe(expected)
})
