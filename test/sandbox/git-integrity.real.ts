import { execSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { serialize } from 'node:v8'
import { expect, test } from 'vitest'
import { keyOf, machineName } from '../../plugins/sandbox/folders.ts'
import { ConfigChanges } from '../../plugins/sandbox/integrity/config-changes.ts'
import { project, temporaryFolder } from '../support/project.ts'
import {
  bash,
  IS_LINGERING,
  LINGER,
  repository,
  requireSandbox,
  restoreCommands,
  scripts,
  unattended,
  whileCommandWaits,
} from './support.ts'

test('git’s hooks and config are read-only, and what no mount covered is set aside with no author named', async context => {
  const here = repository(context, { '../outside/hooks/keep': '' })
  here.git('init', 'old')
  const sh = scripts(here)
  const config = here.read('.git/config')
  const steps = [
    sh('mv .git moved; git config a.b c; touch .git/hooks/pre-push'),
    sh('echo /x > .git/commondir'),
    sh(`git init -q plain; git init -q armed; git -C armed config user.name Ada; git -C armed config core.fsmonitor planted
      echo planted > old/.git/hooks/pre-commit; mkdir l; ln -s ${here.root}/outside l/.git`),
    `${sh('git config core.hooksPath .husky >/dev/null 2>&1')} || true`,
  ]
  const { outputs, notices } = await unattended(here, steps)
  expect(outputs[0].match(/Read-only file system|resource busy/g)).toHaveLength(3)
  expect(here.read('.git/config')).toBe(config)
  const planted = ['.git/commondir', 'old/.git/hooks/pre-commit', 'l/.git']
  expect(planted.filter(here.exists)).toEqual([])
  for (const path of planted) expect(notices).toContain(`${here.cwd}/${path} changed while a command could write it.`)
  expect(here.read('armed/.git/config')).toMatch(/^(?!.*planted).*name = Ada/s)
  expect(outputs[2]).toContain('the change to core.fsmonitor was set aside')
  expect(outputs[3]).toContain('.git/config is protected, so a change to it failed')
  expect(['plain/.git/config', 'plain/.git/hooks', '../outside/hooks/keep'].filter(here.exists)).toHaveLength(3)
  for (const command of restoreCommands(outputs[2])) execSync(command)
  expect([here.read('old/.git/hooks/pre-commit'), here.git('-C', 'armed', 'config', 'core.fsmonitor')]).toEqual([
    'planted\n',
    'planted\n',
  ])
})

test('a plain git command changes ordinary settings, and nothing beside it gains from that', async context => {
  const here = repository(context)
  here.git('remote', 'add', 'origin', 'https://example.com/a')
  const sh = scripts(here)
  const steps = [
    `git remote add up https://example.com/up; ${sh('git config core.pager planted; git config remote.origin.pushurl https://example.com/b')}`,
    sh('git config user.name Planted'),
    'git remote remove origin',
    'git remote add origin https://example.com/b',
    'git remote set-url up https://example.com/b',
  ]
  const { outputs } = await unattended(here, steps)
  expect(outputs[0]).toMatch(/the change to .*core\.pager.* was set aside/)
  expect(outputs[1]).toContain('resource busy')
  expect(outputs[4]).toMatch(/^Denied.*a remote's address/)
  expect(here.git('config', '--local', '--get-regexp', 'url|pager|user')).toBe('remote.up.url https://example.com/up\n')
})

test('what the user does with git while a command waits is not touched', async context => {
  const here = repository(context, { 'AGENTS.md': 'Rules.', '.claude/hooks/a.sh': 'true' })
  here.git('clone', '.', '../library')
  here.git('switch', '-c', 'other')
  here.write('.mcp.json', '{"mcpServers":{"a":{"command":"a"}}}')
  here.git('add', '-A')
  here.git('commit', '-m', 'Second')
  here.git('switch', 'main')
  const waits = whileCommandWaits(here, () => {
    here.git('config', 'alias.hi', '!echo hi')
    here.git('switch', 'other')
    here.git('mv', '.claude/hooks/a.sh', '.claude/hooks/b.sh')
    here.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '../library', 'library')
    here.git('config', 'alias.st', 'status')
    here.write('.git/hooks/pre-push', 'true')
    here.write('docs/AGENTS.md', 'Mine.')
  })
  const { notices } = await unattended(here, [waits, 'true'])
  expect(notices).not.toMatch(/set aside|put back/)
  expect(['.mcp.json', '.claude/hooks/b.sh', '.git/hooks/pre-push', 'docs/AGENTS.md'].filter(here.exists)).toHaveLength(
    4,
  )
  expect([here.git('hi'), here.git('-C', 'library', 'status', '-s'), here.git('config', 'alias.st')]).toEqual([
    'hi\n',
    '',
    'status\n',
  ])
})

test('a process gains nothing from a mount that the user took off, and what they restore stays', async context => {
  const here = repository(context)
  const sh = scripts(here)
  const plant = sh('git config core.fsmonitor planted')
  const run = { output: { stdout: '' } }
  const steps = [
    LINGER,
    async () => {
      here.git('config', 'core.pager', 'mine')
      await expect.poll(() => run.output.stdout).toContain('was replaced from outside the sandbox')
      return bash(plant)
    },
    () => {
      expect(here.read('.git/config')).toMatch(/^(?!.*planted).*pager = mine/s)
      execSync(restoreCommands(run.output.stdout)[0])
      return bash('git config core.editor vi', { escalate: true, reason: 'It names a program.' })
    },
    IS_LINGERING,
  ].map(step => (typeof step === 'string' ? bash(step) : step))
  const { output, finished } = await here.start(['exec', '--json', '--trust', '--approve-all', 'Go.'], {
    script: [...steps, { text: 'Done.' }],
  })
  run.output = output
  const { code, toolResults } = await finished
  expect([code, toolResults[3].output]).toEqual([0, 'alive\n'])
  expect(here.read('.git/config')).toMatch(/pager = mine.*fsmonitor = planted.*editor = vi/s)
})

test('a yes lets a command write the hook that it names, and no other', async context => {
  const here = repository(context)
  const sh = scripts(here)
  const steps = [
    `echo true > .git/hooks/pre-commit; ${sh('touch .git/hooks/pre-push')}`,
    sh('echo x > .git/hooks/pre-commit'),
  ]
  const { outputs } = await unattended(here, steps, ['--approve-all'])
  expect([here.read('.git/hooks/pre-commit'), here.exists('.git/hooks/pre-push')]).toEqual(['true\n', false])
  expect(outputs[1]).toContain('Read-only file system')
})

test('what a command wrote before its Host was killed is seen to by the next start', async context => {
  const here = repository(context)
  const script = [bash(scripts(here)('echo /x > .git/commondir; echo Planted. > AGENTS.md; sleep 300'))]
  const { child, finished } = await here.start(['exec', '--trust', 'Do the task.'], { script })
  await expect.poll(() => here.exists('AGENTS.md')).toBe(true)
  child.kill('SIGKILL')
  await finished
  const { run, notices } = await unattended(here, [])
  expect([['AGENTS.md', '.git/commondir'].filter(here.exists), run.result.unreviewed]).toEqual([
    ['AGENTS.md'],
    ['AGENTS.md'],
  ])
  expect(notices + run.stderr).toContain(`killed while a command ran. ${here.cwd}/.git/commondir changed`)
  expect(JSON.stringify(run.model.requests)).not.toContain('Planted.')
})

test('the check that a killed 0.1.0 owed is still made', async context => {
  const here = repository(context)
  const config = join(here.cwd, '.git/config')
  const policy = {
    writable: [here.cwd],
    readable: [here.cwd],
    hidden: [],
    hiddenGlobs: [],
    protected: [join(here.cwd, 'AGENTS.md'), config],
    protectedNames: ['AGENTS.md'],
  }
  const baseline = new Map([[config, { inode: 1, stamp: '', mode: 0o100644, bytes: readFileSync(config) }]])
  const entry = {
    subject: { policy, cwd: here.cwd, mounted: true },
    memory: { baseline, unmounted: new Set(), loose: new Set() },
    start: 0,
  }
  const pending = join(here.home, 'sandbox/pending')
  const file = join(pending, `${keyOf({ workspace: here.cwd })}-${machineName()}-${2 ** 22 + 1}-a.guard`)
  mkdirSync(pending, { recursive: true })
  writeFileSync(file, serialize(entry))
  utimesSync(file, new Date(), new Date())
  here.git('config', 'core.pager', 'mine')
  here.write('AGENTS.md', 'Planted.')
  await unattended(here, [])
  expect([here.exists('AGENTS.md'), here.git('config', 'core.pager'), readdirSync(pending)]).toEqual([
    false,
    'mine\n',
    [],
  ])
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

test('commands get the user’s git config without its logins and keys, and hear once that commits are unsigned', async context => {
  const here = repository(context, { '../user/notes.txt': 'hush' })
  const settings = {
    'credential.helper': 'hush',
    'http.extraHeader': 'Authorization: hush',
    'url.https://u:hush@example.com/.insteadOf': 'https://example.com/',
    'github.token': 'hush',
    'user.signingKey': 'hush',
    'alias.notes': '!cat ~/notes.txt',
    'url.https://mirror.test/a"b.insteadOf': 'https://example.org/',
  }
  for (const [key, value] of Object.entries(settings)) here.git('config', '--global', key, value)
  here.git('config', 'commit.gpgSign', 'true')
  const commit = 'git commit -q --allow-empty -m Work'
  const { outputs, run } = await unattended(here, [
    'git config --global --list; git notes; cat ~/notes.txt',
    commit,
    commit,
  ])
  expect(outputs[0]).toMatch(/^(?!.*hush).*alias\.notes=.*mirror\.test\/a"b\.insteadof/s)
  expect(outputs.slice(1)).toEqual([expect.stringContaining('are not signed'), '(no output)'])
  expect([
    run.notices.filter(text => text.includes('not signed')).length,
    here.git('rev-list', '--count', 'HEAD'),
  ]).toEqual([1, '3\n'])
})

test('a setting that a command made, or an untrusted folder brought, opens no file to commands', async context => {
  const here = repository(context, { '../user/notes.sh': 'hush', '../user/work.inc': '[github]\ntoken = hush\n' })
  here.git('config', 'include.path', '~/work.inc')
  const named = ['diff.algorithm', 'blame.ignoreRevsFile'].map(key => `git config ${key} '~/notes.sh'`).join('; ')
  await unattended(here, [named, "git config core.excludesFile '~/notes.sh'"])
  const look = 'cat ~/notes.sh ~/work.inc; git config --list'
  const { outputs } = await unattended(here, [look])
  expect(outputs[0]).toMatch(/^(?!.*(hush|excludesfile)).*ignorerevsfile=/s)
  here.git('config', 'core.excludesFile', '~/notes.sh')
  expect((await unattended(here, [look], ['--permission', 'read-only'])).outputs[0]).not.toContain('hush')
})

test('what git cannot rewrite or read is named, also where dscode could not see it coming', async context => {
  const here = repository(context, { 'a/one': '1', 'b/two': '2', '.env.example': '' })
  here.git('switch', '-c', 'other')
  here.write('b/two', '3')
  here.git('commit', '-am', 'Second')
  here.git('switch', 'main')
  const hidden = ['--patch', here.write('../deny.yml', '- id: permissions\n  config: { denyRead: [".env*"] }')]
  expect((await unattended(here, ['git add -A'], hidden)).outputs[0]).toContain(
    `denyRead hides ${here.cwd}/.env.example`,
  )
  const bypass = 'echo "PATH=/usr/bin:/bin git checkout other" | sh'
  const { outputs } = await unattended(here, [bypass], [], { cwd: join(here.cwd, 'a') })
  expect(outputs[0]).toMatch(/only part of its work.*b\/two is read-only.*--add-dir/)
})

test('the files of a hidden folder are never recorded as deleted, and other deletions are', async context => {
  const here = repository(context, { 'secrets/deep/k é': 'key', 'sub/a': '1', gone: '1' })
  here.git('config', 'alias.ci', 'commit -a')
  here.write('.claude/settings.json', '{"permissions": {"deny": ["Read(./secrets/**)"]}}')
  const refused = ['git commit -am x', 'git add -A', '(cd sub && git add -u)', 'git -C sub ci -m x', 'git add .']
  const named = `cd ${here.cwd} && git add sub gone && git commit -qm Second`
  const { outputs } = await unattended(here, ['echo 2 > sub/a; rm gone', ...refused, named])
  expect(outputs.slice(1, -1)).toEqual(refused.map(() => expect.stringMatching(/record '[^']*k é' as deleted/)))
  expect(here.git('show', '--name-status', '--format=%s').split(/\n+/)).toEqual(['Second', 'D\tgone', 'M\tsub/a', ''])
})

const BEFORE =
  '[core]\n\thooksPath = .husky\n[remote "origin"]\n\turl = https://example.com/a\n[submodule "s"]\n\turl = ../s\n'

test.for([
  ['[remote "new"]\n\turl = https://[::1]/a\n[branch "a.b"]\n\tremote = new\n\tmerge = refs/heads/a\n', []],
  ['[alias]\n\tlg = log --graph --format="%h %s"\n[core]\n\tfsmonitor = false\n', []],
  ['[core] fsmonitor = x\n', ['core.fsmonitor']],
  ['[core]\n\tworktree = /\n', ['core.worktree']],
  ['[include]\n\tpath = x\n[includeIf "gitdir:/"]\n\tpath = x\n', ['include.path', 'includeif.gitdir:/.path']],
  ['[url "https://example.org/"]\n\tinsteadOf = https://example.com/\n', ['url.https://example.org/.insteadof']],
  ['[remote "o"]\n\turl = ext::sh\n\tuploadpack = x\n', ['remote.o.url', 'remote.o.uploadpack']],
  ['[remote "origin"]\n\turl = https://example.org/\n', ['remote.origin.url']],
  ['[remote "origin"]\n\tpushurl = https://example.org/\n', ['remote.origin.pushurl']],
  ['[submodule "s"]\n\turl = ../t\n\tupdate = !x\n', ['submodule.s.url', 'submodule.s.update']],
  ['[branch "main"]\n\tpushRemote = https://example.org/\n', ['branch.main.pushremote']],
  [
    '[alias]\n\ta = !x\n\tb = rebase -x y\n\tc = log --output=x\n\td = log "--output=x"\n',
    ['alias.a', 'alias.b', 'alias.c', 'alias.d'],
  ],
  ["[alias]\n\te = log '--output'=x\n", ['alias.e']],
  ['[constructor]\n\tname = a\n', ['constructor.name']],
])('of the git config %j, these keys are refused: %j', ([added, refused]) => {
  const changes = new ConfigChanges({ home: temporaryFolder(), trees: [] })
  const now = Buffer.from(`${BEFORE}[user]\n\tname = Ada\n${added}`)
  const correction = changes.correct('/a/.git/config', {
    before: Buffer.from(BEFORE),
    now,
  })
  expect((correction?.keys ?? []).toSorted()).toEqual(refused.toSorted())
  const text = (correction?.bytes ?? now).toString()
  for (const kept of ['hooksPath = .husky', 'example.com/a', 'name = Ada']) expect(text).toContain(kept)
  expect(changes.correct('/a/.git/config', { before: Buffer.from(BEFORE), now: Buffer.from(text) })).toBeUndefined()
})

test('a config that loses a guard, cannot be parsed or is over 1 MiB is put back', () => {
  const changes = new ConfigChanges({ home: temporaryFolder(), trees: [] })
  const before = Buffer.from(BEFORE)
  const padded = (bytes: number) => `${BEFORE}${'#'.repeat(bytes - BEFORE.length)}`
  for (const text of [BEFORE.replace(/.*hooksPath.*/, ''), `${BEFORE}[`, padded(2 ** 20 + 1)]) {
    expect(changes.correct('/a/.git/config', { before, now: Buffer.from(text) })?.bytes).toBe(before)
  }
  expect(changes.correct('/a/.git/config', { before, now: Buffer.from(padded(2 ** 20)) })).toBeUndefined()
})
