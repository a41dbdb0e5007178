import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project } from '../support/project.ts'
import { bash, repository, requireSandbox, scripts, unattended } from './support.ts'

test('a command writes only in its roots, sees little of the home, and a failure names the flag', async context => {
  const here = repository(context, {
    '../user/.ssh/id': 'ssh-secret',
    '../user/notes/plan.txt': 'private-plan',
    '../user/.cargo/credentials.toml': 'cargo-secret',
    '../user/.cargo/bin/tool': 'a-tool',
    '../added/keep': '',
    'config/.env': 'env-secret',
    '.claude/.env': 'env-secret',
    '.venv/bin/keep': '',
  })
  const sh = scripts(here)
  const steps = [
    'echo a > a; echo b > ../added/b; echo c > .venv/bin/c; echo t > /tmp/t; cat /tmp/t ~/.cargo/bin/tool',
    sh('echo x > ../beside; echo h > ~/h; cat ~/.ssh/id ~/.cargo/credentials.toml config/.env .claude/.env'),
    'cat ~/notes/plan.txt',
    sh('touch ~/.cargo/bin/new'),
    'test -n "$MY_SERVICE_TOKEN"',
    'ls -A /run; ps -eo comm=; cat /proc/*/environ 2>/dev/null | grep -c sk-test',
    () => {
      here.write('later/.env', 'later-secret')
      return bash(sh('cat later/.env /tmp/t'))
    },
  ]
  const args = ['--add-dir', '../added', ...here.patch([{ id: 'permissions', config: { denyRead: ['.env'] } }])]
  const env = { MY_SERVICE_TOKEN: 'abcdef123456', PATH: `${here.cwd}/.venv/bin:${process.env.PATH}` }
  const { outputs, notices } = await unattended(here, steps, args, { env })
  expect(outputs[0]).toBe('t\na-tool')
  expect(['a', '../added/b', '.venv/bin/c'].filter(here.exists)).toHaveLength(3)
  expect(['../beside', '../user/h', '../user/.cargo/bin/new'].filter(here.exists)).toEqual([])
  expect(outputs.join()).not.toMatch(/-secret|private-plan/)
  expect(outputs[1].match(/Read-only file system/g)).toHaveLength(2)
  expect(outputs[1]).toContain('.ssh/id is hidden from commands')
  for (const told of [outputs.join('\n'), notices]) {
    expect(told).toContain(`--add-dir ${here.userHome}/notes grants`)
    expect(told).toContain(`${here.userHome}/.cargo/bin/new is read-only`)
    expect(told).toContain('--pass-env MY_SERVICE_TOKEN')
  }
  expect(outputs[5]).toMatch(/^bwrap\ndscode-sandbox\nbash\nps\n0\n/)
  expect(outputs[6]).toMatch(/Permission denied\nt\n/)
  expect(readdirSync(join(here.home, 'cache/sandbox'))).toEqual(['probed'])
})

test('caches last from one run to the next, apart from the user’s, and read-only writes nothing', async context => {
  requireSandbox(context)
  const here = project({ '../user/.cache/mine': '' })
  await unattended(here, ['mkdir -p ~/.cache/tool "$GOCACHE"; echo 1 > ~/.cache/tool/a; echo 2 > "$GOCACHE/b"'])
  const { outputs } = await unattended(here, ['cat "$XDG_CACHE_HOME/tool/a" "$GOCACHE/b"'])
  expect(outputs).toEqual(['1\n2'])
  expect(readdirSync(join(here.userHome, '.cache'))).toEqual(['mine'])
  const steps = [scripts(here)('touch ./new'), 'ls; ls ~/.cache/tool']
  const readOnly = await unattended(here, steps, ['--permission', 'read-only'])
  expect(readOnly.outputs[0]).toMatch(/Read-only file system.*--permission workspace-write/s)
  expect(readOnly.outputs[1]).toMatch(/^scripts\n.*No such file/)
  expect(here.exists('new')).toBe(false)
})

test('dscode’s own state and sockets are out of reach, even inside the workspace', async context => {
  requireSandbox(context)
  const here = project({ 'deep/state/run/marker': '' })
  const home = join(here.cwd, 'deep/state')
  const steps = [scripts(here)('find / -type s -not -path "/proc/*" -path "*/state/*"; ls deep/state; mv deep moved')]
  const { outputs } = await unattended(here, steps, [], { env: { DSCODE_HOME: home } })
  expect(outputs[0]).toMatch(/port-\d+\.sock\ncache\noutputs\n.*busy/)
  expect(outputs[0]).not.toMatch(/\/run\/|sqlite/)
})

test('a linked worktree commits as a plain clone does, and its hooks and config stay protected', async context => {
  const here = repository(context, { '../user/.config/git/ignore': '*.log\n' })
  const linked = join(here.root, 'linked')
  here.git('worktree', 'add', '-b', 'topic', linked)
  const config = here.read('.git/config')
  const steps = [
    'echo new > new; touch a.log; git add -A && git commit -qm Second && git log -1 --format="%an %ae" --name-only',
    `echo '${[
      'git config core.fsmonitor planted',
      `touch ${here.cwd}/.git/hooks/pre-commit`,
      'echo gitdir: /tmp > .git',
      `echo /tmp > ${here.cwd}/.git/worktrees/linked/commondir`,
      `cat ${here.cwd}/README.md`,
    ].join('; ')}' > /tmp/s; sh /tmp/s`,
  ]
  const { outputs } = await unattended(here, steps, [], { cwd: linked })
  expect(outputs[0]).toBe('Ada ada@example.com\n\nnew')
  expect(outputs[1].match(/Read-only file system|resource busy|No such file/g)).toHaveLength(5)
  expect([here.read('.git/config'), here.exists('.git/hooks/pre-commit')]).toEqual([config, false])
  expect(here.git('log', '-1', '--format=%s', 'topic')).toBe('Second\n')
})

test('a .git file that points at another repository opens nothing, and linked folders on PATH work', async context => {
  const other = repository(context)
  const here = project({ '.git': `gitdir: ${other.cwd}/.git\n` })
  const bin = join(here.userHome, '.nvm/v1/bin')
  mkdirSync(bin, { recursive: true })
  symlinkSync('/bin/echo', join(bin, 'say'))
  symlinkSync(join(here.userHome, '.nvm/v1'), join(here.userHome, 'current'))
  const env = { PATH: `${here.userHome}/current/bin:${process.env.PATH}` }
  const steps = [scripts(here)(`touch ${other.cwd}/.git/planted`), 'command -v say']
  const { outputs } = await unattended(here, steps, [], { env })
  expect(existsSync(join(other.cwd, '.git/planted'))).toBe(false)
  expect(outputs[1]).toBe(`${here.userHome}/current/bin/say`)
})
