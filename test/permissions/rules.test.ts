import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { act, bash, done, reply, sandboxed, setUp, unconfined, write } from './support.ts'

const flagged = (flag: string, rules: string[]) => rules.flatMap(rule => [flag, rule])
const all = (call, fate: string, commands: string[]) => commands.map(command => [call(command), fate])

test('allow rules cover a command only if they cover all that it would run and write', async () => {
  const p = setUp({ 'sub/a': '' })
  const cases = [
    ...all(unconfined, 'runs', [
      'cd sub && ls -la | ls && git status --short',
      'git  "status" 2>&1 >/dev/null',
      'ls *.ts $(git status) > listing',
      'if [ -f a ]; then ls; fi',
      "echo 'a; rm b'",
    ]),
    ...all(unconfined, 'asks', [
      'git status; touch a',
      'git status\ntouch a',
      'ls $(touch a)',
      'ls "`touch a`"',
      'ls <(touch a)',
      'ls <<EOF\n$(touch a)\nEOF',
      'lsof',
      './ls',
      'PATH=. ls',
      'PATH=.; ls',
      'for PATH in .; do ls; done',
      'ls() { touch a; }; ls',
      'ls > ../outside',
      'ls > ~/x',
      'cd .. && ls > outside',
      'cd "$X" && ls > a',
      'ls > "$X"',
      'ls > .git/hooks/pre-commit',
      'git status --output=../outside',
      'ls "unclosed',
      '$X status',
    ]),
    ...all(unconfined, 'denied', ['ls ~/.ssh', 'echo "$(< $HOME/.aws/credentials)"']),
    [act({ effect: 'execute', command: 'ls', env: { PATH: '.' } }), 'asks'],
  ]
  const rules = ['bash(cd *)', 'Bash(ls:*)', 'bash(git status*)', 'bash(echo *)', 'bash([ *)']
  expect(await p.judged(cases, flagged('--allow', rules))).toEqual(cases)
})

test('deny rules win wherever the command hides, and ordinary sandboxed work never asks', async () => {
  const p = setUp()
  const cases = [
    ...all(sandboxed, 'denied', [
      'git push',
      'ls && (git  "push" origin)',
      'echo $(/usr/bin/git push)',
      'A=1 git -C . push',
      'env -u X timeout 5 git push',
      "bash -lc 'eval git push'",
      'find . -exec git push \\;',
      "g\\it pus'h'",
      'echo x > dist/a',
    ]),
    ...all(sandboxed, 'asks', [
      'git $WHAT',
      '$GIT push',
      '{git,push}',
      'echo push | xargs git',
      'echo git push | sh',
      'if true; then',
      'echo x >> AGENTS.md',
      'cd .git && cp ../a hooks/pre-commit',
      'sed -i s/a/b/ CLAUDE.md',
      'mv .git old',
    ]),
    ...all(sandboxed, 'runs', [
      'git add -A && git commit -m "git push $(date)"',
      'cat AGENTS.md > /tmp/copy; rm -f .git/index.lock *.log',
      "cat > a.sh <<'EOF'\ngit push\nEOF",
      'for f in *.ts; do echo $((1 + 2)) > "$f.out"; done',
      'export A=1; [[ -f a ]] && python3 -c "print(1)"',
    ]),
    [write('dist/b', ''), 'denied'],
    [act({ effect: 'network', url: 'https://A.Blocked.example./' }), 'denied'],
    [act({ effect: 'network', url: 'https://docs.example.com/a' }), 'runs'],
    [act({ effect: 'network', url: 'https://docs.example.com@other.example/' }), 'asks'],
  ]
  const deny = flagged('--deny', ['bash(git push*)', 'edit(dist/**)', 'host(*.blocked.example)'])
  expect(await p.judged(cases, [...deny, '--allow', 'bash(git *)', '--allow-host', '*.example.com'])).toEqual(cases)
})

test('an unknown word asks only if it could make the command one that is denied', async () => {
  const cases = [
    ...all(sandboxed, 'runs', [
      'rm *.tmp',
      'rm ./* "my dir"/*',
      'rm -f "$f"',
      'find . src -name "*.o" -exec rm {} +',
      'cat private/* | wc -l',
    ]),
    ...all(sandboxed, 'asks', [
      'rm *',
      'rm -r? d',
      'rm \\-[r]F d',
      'rm *.none -rf d',
      'rm $X*.tmp',
      'rm "$f"',
      'find * -exec rm {} +',
      'find . -execdir rm {} +',
      'find -files0-from list -exec rm {} +',
      'ls; cat $f | sh -s x',
      'head *.txt',
      'git push origin "$(git branch --show-current)"',
    ]),
  ]
  const rules = ['rm -rf *', 'rm -fr *', 'cat * | sh*', 'head my notes.txt', 'git push *--force*']
  const flags = rules.flatMap(rule => ['--deny', `bash(${rule})`])
  expect(await setUp().judged(cases, flags)).toEqual(cases)
})

test('a rule about a path covers a glob that matches it', async () => {
  const p = setUp({ 'private/p': '', 'a (b)/k.pem': '', 'y.lock': '', 'ask.txt': '', '../user/notes/n': '' })
  const cases = [
    ...all(sandboxed, 'asks', [
      'cat private/*',
      'cat priv*/p',
      'cd private/.. && cat ./[!x]rivate/?',
      'cat "a (b)"/*',
      'cat ~/notes/*',
      'cat "$HOME"/no*/n',
      'for f in private/*; do cat "$f"; done',
      'sed -i s/a/b/ *.txt',
    ]),
    ...all(sandboxed, 'runs', ['cat *.txt', 'cat "priv*"/p', 'rm *.tmp']),
    [sandboxed('rm *.lock'), 'denied'],
  ]
  const ask = flagged('--ask', ['read(./private/**)', 'read(*.pem)', 'read(~/notes/n)', 'write(ask.txt)'])
  expect(await p.judged(cases, [...ask, '--deny', 'write(*.lock)'])).toEqual(cases)
})

test('where there is a sandbox, only an escalate rule lets a command leave it unasked', async () => {
  const cases = [
    [sandboxed('npm test'), 'runs'],
    [unconfined('npm test'), 'asks'],
    [unconfined('git fetch origin'), 'runs'],
    [unconfined('git fetch && npm test'), 'asks'],
  ]
  const flags = ['--permission', 'ask', ...flagged('--allow', ['bash', 'bash(npm *)', 'escalate(git fetch *)'])]
  const setup = 'processes.addLauncher({ confines: async () => true })'
  expect(await setUp().judged(cases, flags, { setup })).toEqual(cases)
})

test('in a chain only the new part is asked about, and the answer is remembered for its scope', async () => {
  const p = setUp()
  const chain = bash('cd . && ls | sort -r && git status')
  const answers = [
    { decision: 'allow', scope: 'project' },
    { decision: 'allow', scope: 'session' },
    { decision: 'allow' },
    { decision: 'deny', message: 'Use the other one.' },
  ]
  const rules = flagged('--allow', ['bash(cd *)', 'bash(ls*)', 'bash(git status*)'])
  const calls = [chain, bash('ls | sort'), bash('git log -1'), bash('git log'), bash('git init'), bash('git init')]
  const first = await p.exec([reply(...calls), done], rules, { answers })
  expect(p.fates(first)).toEqual(['asks', 'runs', 'asks', 'runs', 'asks', 'asks'])
  expect(p.questions(first)[0]).toMatchObject({ grants: ['bash(sort *)'], action: chain[1] })
  expect(first.toolResults.at(-1).output).toContain('Use the other one.')

  const later = [reply(bash('sort /dev/null'), bash('git log')), done]
  expect(p.fates(await p.exec(later, ['--continue']))).toEqual(['runs', 'runs'])
  expect(p.fates(await p.exec(later))).toEqual(['runs', 'asks'])
  expect((await p.run(['permissions', 'list'])).stdout).toBe('bash(sort *)\n')
  expect((await p.run(['permissions', 'revoke', 'bash(sort *)'])).code).toBe(0)
  expect(p.fates(await p.exec(later))).toEqual(['asks', 'asks'])
})

test('a grant covers one path, host or tool, and a link does not stretch it', async () => {
  const p = setUp()
  const url = (host: string) => act({ effect: 'network', url: `https://${host}/a` })
  const granted = [write('app/[id] (x)*.ts', 'a'), url('a.example'), unconfined('python3 -c "print(1)"')]
  const others = [write('app/i (x)y.ts', ''), url('b.example'), unconfined('python3 -c "print(2)"')]
  const answers = granted.map(() => ({ decision: 'allow', scope: 'project' }))
  const run = await p.exec([reply(...granted, ...granted, ...others), done], ['--permission', 'ask'], { answers })
  expect(p.fates(run).join(' ')).toBe('asks asks asks runs runs runs asks asks asks')
  expect(p.questions(run)[0].action.preview).toContain('+a')

  rmSync(join(p.cwd, 'app'), { recursive: true })
  symlinkSync(p.userHome, join(p.cwd, 'app'))
  const cases = [
    [granted[0], 'asks'],
    [write('AGENTS.md', ''), 'asks'],
    [write('.claude/a', ''), 'runs'],
    [['mine', {}], 'runs'],
  ]
  const setup = `tools.add({ name: 'mine', run: () => '' }); permissions.hooks.allow.tap('auto', rules => [...rules, 'mine'])`
  expect(await p.judged(cases, flagged('--allow', ['write(**)', 'write(.claude/**)']), { setup })).toEqual(cases)
})

test('connections to one host share a question, and a granted or denied host needs none', async () => {
  const p = setUp()
  const setup = `tools.add({ name: 'connect', effect: 'session', async run({ hosts }, { session, signal }) {
    const ask = host => permissions.allowHost({ session, host, command: 'npm install', signal })
    return String([...(await Promise.all(hosts.map(ask))), await ask(hosts[0])])
  } })`
  const connect = (...hosts: string[]) => ['connect', { hosts }]
  const calls = [
    connect('a.example', 'A.example', 'ok.example', 'no.example'),
    connect('a.example'),
    connect('a.example'),
  ]
  const answers = [{ decision: 'allow' }, { decision: 'allow', scope: 'session' }]
  const flags = ['--allow-host', 'ok.example', '--deny', 'host(no.example)']
  const run = await p.exec([reply(...calls), done], flags, { setup, answers })
  expect(run.toolResults.map(({ output }) => output)).toEqual(['true,true,true,false,true', 'true,true', 'true,true'])
  const question = { grants: ['host(a.example)'], action: { command: 'npm install' } }
  expect(p.questions(run)).toMatchObject([question, question])
})

test.each([
  [['--deny', 'bash(git'], /--deny takes TOOL or TOOL\(PATTERN\)/],
  [['--allow-host', 'https://example.com'], /no scheme/],
  [['--pass-env', 'TOKEN=hunter2'], /without its value, not "TOKEN=…"/],
  [['--add-dir', '~/.ssh'], /never readable/],
])('%j is refused before any request', async (flags, message) => {
  const run = await setUp({ '../user/.ssh/key': '' }).exec([], flags)
  expect([run.code, run.result.error, run.model.requests]).toEqual([1, expect.stringMatching(message), []])
})
