import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { serve } from '../support/loopback.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'
import { eventually } from './support.ts'
import { bash, done, namesIn, workshop } from './work-support.ts'

const stall = { text: 'Thinking', end: 'stall' }

function apply(checkout, patch: Buffer) {
  checkout.git('apply', checkout.write('../job.patch', patch))
}

test("gives a patch of all the agent's work, obeys nothing that it wrote, and keeps nothing", async context => {
  const { server, run, worker } = await workshop(context)
  const repo = server.repository('group/sub/app', {
    'old.txt': 'old\n',
    '.gitignore': '*.log\n',
    'AGENTS.md': 'Be brief.\n',
  })
  const { machine, clones } = await worker()
  const ran = join(machine.root, 'ran')
  const job = await run({ repo: repo.url, options: { testCommand: 'test -f new.txt' } }, [
    bash('git status --short; git log --format=subject:%s; printf "a\\r\\n" > new.txt; git rm -q old.txt'),
    bash('echo kept > forced.log; echo no > other.log; git add -f forced.log new.txt; git commit -qm Work'),
    bash(
      'printf "\\0\\377\\1" > "bin é.dat"; echo "* text -diff filter=own" > .gitattributes; ln -s /etc/hostname link',
    ),
    bash(`echo 'git init -q inner; git -C inner config core.fsmonitor "touch ${ran}"' > /tmp/s; sh /tmp/s`),
    ...done,
  ])
  expect(job).toMatchObject({ status: 'completed', base: repo.commit })
  expect(job.seen).toContain('subject:Begin')
  expect(job.changedFiles).toEqual(['.gitattributes', 'bin é.dat', 'forced.log', 'link', 'new.txt', 'old.txt'])
  expect(job.detail).toContain('leaves out nested repositories: inner/')
  expect(job.usage.inputTokens).toBeGreaterThanOrEqual(500)
  expect(job.usage.cost).toBeGreaterThan(0)
  expect(job.lines.join('\n')).toContain('bash git status')
  expect(JSON.parse(gunzipSync(job.log).toString()).sessions[0].id).toBe(job.sessionId)
  apply(repo.checkout, job.patch)
  expect(repo.checkout.bytes('bin é.dat')).toEqual(Buffer.from([0, 255, 1]))
  expect(repo.checkout.read('new.txt')).toBe('a\r\n')
  expect(existsSync(ran)).toBe(false)

  expect(clones()).toEqual([])
  for (const folder of ['cache/packages', 'outputs', 'set-aside', 'worktrees']) {
    expect(namesIn(join(machine.home, folder)), folder).toEqual([])
  }
  expect(namesIn(join(machine.home, 'cache/sandbox'))).toEqual(['probed'])
  expect(namesIn(join(machine.home, 'snapshots')).filter(name => name.endsWith('.git'))).toEqual([])
  for (const table of ['sessions', 'events', 'review_files', 'review_texts']) {
    expect(machine.query(`SELECT * FROM ${table}`), table).toEqual([])
  }
})

test('starts from any commit, tag or folder, names what it leaves out, and runs attempts', async context => {
  const { server, run, worker } = await workshop(context)
  const { checkout, ...repo } = server.repository('app', { 'web/a.txt': 'a\n', 'big.txt': 'x'.repeat(2_000_000) })
  checkout.git('rm', 'big.txt')
  checkout.git('commit', '-m', 'Shrink')
  const small = checkout.git('rev-parse', 'HEAD').trim()
  checkout.git('tag', '-a', 'v1', '-m', 'One')
  checkout.write('.gitattributes', '*.png filter=lfs\n')
  checkout.git('add', '.')
  checkout.git('update-index', '--add', '--cacheinfo', `160000,${small},vendor`)
  checkout.git('commit', '-m', 'More')
  checkout.git('push', '--tags', repo.folder, 'main')
  const { machine } = await worker(['--concurrency', '3', '--max-clone-mb', '1'])
  const edit = [bash('echo b > a.txt'), ...done]
  const [tagged, short, head, missing, large, attempts] = await Promise.all([
    run({ repo: repo.url, commit: 'v1', folder: 'web' }, edit),
    run({ repo: repo.url, commit: small.slice(0, 8), folder: 'none' }),
    run({ repo: repo.url }, edit),
    run({ repo: repo.url, commit: 'nowhere' }),
    run({ repo: repo.url, commit: repo.commit }),
    run({ repo: repo.url, commit: small, options: { attempts: 2, testCommand: 'test -f a.txt' } }, edit),
  ])
  expect(tagged).toMatchObject({ status: 'completed', base: small, changedFiles: ['web/a.txt'] })
  expect(short).toMatchObject({ status: 'failed', base: small, detail: expect.stringContaining('no folder none') })
  expect(head.changedFiles).toEqual(['a.txt'])
  expect(head.detail).toMatch(/Submodules were left out: vendor.*LFS/s)
  expect(missing.detail).toMatch(/could not be cloned.*nowhere/s)
  expect(large.detail).toContain('--max-clone-mb 1')
  expect(attempts).toMatchObject({ status: 'completed', changedFiles: ['a.txt'] })
  expect(JSON.parse(gunzipSync(attempts.log).toString()).sessions).toHaveLength(3)
  expect(namesIn(join(machine.home, 'worktrees'))).toEqual([])
  expect(machine.query('SELECT id FROM sessions')).toEqual([])
})

test('pushes the attempt that passed, and keeps nothing that was set aside in one', async context => {
  const { server, run, worker } = await workshop(context)
  const repo = server.repository('app')
  const { machine, clones } = await worker(['--allow-push', 'bot/*'])
  const script = 'git init -q inner; git -C inner config core.fsmonitor own'
  const job = await run({ repo: repo.url, push: 'bot/best', options: { attempts: 2, testCommand: 'test -f a.txt' } }, [
    bash(`echo '${script}' > /tmp/s; sh /tmp/s`),
    bash('rm -rf inner; echo a > a.txt'),
    ...done,
  ])
  expect(gunzipSync(job.log).toString()).toContain('set-aside/')
  expect(job).toMatchObject({ status: 'completed', changedFiles: ['a.txt'], pushed: { branch: 'bot/best' } })
  expect(job.detail).toContain('changed the tests that judged it: a.txt')
  expect(job.lines.join('\n')).not.toContain('dscode worktree')
  expect(repo.git('diff', '--name-only', 'main', 'bot/best')).toBe('a.txt')

  const unapplied = await run({ repo: repo.url, options: { attempts: 2, testCommand: 'true' } }, [
    bash('name=AGENTS; echo New > $name.md'),
    ...done,
  ])
  expect(unapplied).toMatchObject({ status: 'blocked', detail: expect.stringContaining('without --attempts') })
  expect(namesIn(join(machine.home, 'set-aside'))).toEqual([])
  expect(clones()).toEqual([])
})

test('pushes only a new branch, for a goal that is met, and gives the work either way', async context => {
  const { server, queue, submit, run, worker } = await workshop(context)
  const repo = server.repository('app')
  await worker(['--allow-push', 'bot/*', '--concurrency', '3'])
  const write = bash('echo new > new.txt; git tag own')
  const taken = () => {
    repo.git('branch', 'bot/taken', 'main')
    return done[0]
  }
  const cancel = async () => {
    await queue.cancel((await cancelled).id)
    return stall
  }
  const cancelled = submit({ repo: repo.url, push: 'bot/cancelled' }, [write, cancel])
  const jobs = await Promise.all([
    run({ repo: repo.url, push: 'bot/new', goal: '/clear --help' }, [write, ...done]),
    run({ repo: repo.url, push: 'bot/taken' }, [write, taken, done[1]]),
    run({ repo: repo.url, push: 'bot/blocked', goal: '!touch typed' }, [
      write,
      calls('update_goal', { status: 'blocked', reason: 'No way.' }),
      says('Stuck.'),
    ]),
    run({ repo: repo.url, push: 'bot/failed', goal: '--approve-all' }, [write]),
    (await cancelled).ended(),
  ])
  expect(jobs.map(({ status }) => status)).toEqual(['completed', 'failed', 'blocked', 'failed', 'cancelled'])
  for (const job of jobs)
    expect(job).toMatchObject({ changedFiles: ['new.txt'], patch: expect.any(Buffer), log: expect.any(Buffer) })
  expect(jobs[0].seen).toContain('/clear --help')
  expect(jobs[1].detail).toContain('The goal was met, but bot/taken was not pushed. It exists already')
  expect(repo.git('for-each-ref', '--format=%(refname) %(objectname)').split('\n')).toEqual([
    `refs/heads/bot/new ${jobs[0].pushed.commit}`,
    `refs/heads/bot/taken ${repo.commit}`,
    `refs/heads/main ${repo.commit}`,
  ])
  expect(repo.git('show', 'bot/new:new.txt')).toBe('new')
  expect(repo.git('rev-parse', 'bot/new^')).toBe(repo.commit)
})

test('refuses a job that asks for more, before it clones, and follows no redirect', async context => {
  const { server, run, worker } = await workshop(context)
  const target = server.repository('app')
  let requests = 0
  const port = await serve((request, response) => {
    requests++
    response.writeHead(302, { location: `${server.url}${request.url}` }).end()
  })
  const repo = `http://127.0.0.1:${port}/app.git`
  await worker(['--allow-repo', repo, '--max-cost', '1', '--max-steps', '2', '--allow-host', '*.example.com'])
  const refusals = [
    [{ repo: target.folder }, '--allow-repo'],
    [{ push: 'new' }, '--allow-push'],
    ...Object.entries({
      permission: ['danger-full-access', '--permission'],
      sandbox: ['external', '--sandbox'],
      patches: [['[]'], '--patch'],
      addDirs: [['/'], '--add-dir'],
      publishPorts: [[8000], '--publish-port'],
      allow: [['read(/**)'], '--allow read'],
      allowHosts: [['*'], '--allow-host *'],
      allowPrivateHosts: [['localhost'], '--allow-private-host'],
      allowPorts: [[port], '--allow-port'],
      passEnv: [['DSCODE_QUEUE_URL'], '--pass-env'],
      maxCost: [2, "--max-cost 2 is over the worker's 1"],
      timeoutSeconds: [100_000, '--timeout'],
      model: ['deepseek/other', '--model'],
      connection: ['other', '--model'],
      fallbackModels: [['deepseek/other'], '--model'],
    }).map(([key, [value, reason]]) => [{ options: { [key]: value } }, reason]),
    [{ options: { attempts: 5, testCommand: 'true' } }, '--attempts 5'],
  ]
  const jobs = await Promise.all(refusals.map(([request]) => run({ repo, ...request })))
  expect(jobs).toMatchObject(
    refusals.map(([, reason]) => ({ status: 'failed', detail: expect.stringContaining(reason) })),
  )
  expect(requests).toBe(0)
  expect((await run({ repo })).detail).toContain('follows no redirect')

  const limited = await run({ repo: target.url, options: { allowHosts: ['a.example.com'] } }, [
    bash('true'),
    bash('ls'),
    ...done,
  ])
  expect(limited).toMatchObject({ status: 'blocked', detail: expect.stringContaining('limit of 2 steps') })
})

test("keeps a job from the worker's secrets, its config's grants, the project's code and other jobs", async context => {
  const { postgres, server, queue, submit, run, worker } = await workshop(context)
  const home = project({ 'shared/note.txt': 'shared-text' })
  const ran = join(home.root, 'ran')
  const hooks = JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${ran}` }] }] } })
  const mcp = JSON.stringify({ mcpServers: { own: { command: 'touch', args: [ran] } } })
  const grants = {
    preset: 'danger-full-access',
    allow: ['escalate(*)', 'read(/**)'],
    addDirs: [home.cwd],
    passEnv: ['OWN_TOKEN'],
  }
  const config = [
    { id: 'permissions', config: grants },
    { id: 'sandbox', config: { allowPorts: [postgres.port] } },
    { id: 'exec', config: { approveAll: true } },
  ]
  home.write(join(home.home, 'config.yml'), JSON.stringify(config))
  home.write(join(home.home, 'hooks.json'), hooks)
  home.write(join(home.home, 'mcp.json'), mcp)
  home.write(join(home.userHome, '.git-credentials'), 'login-text')
  const repo = server.repository('app', {
    '.dscode/config.yml': JSON.stringify([{ insert: [{ id: 'own', name: './own.mjs' }] }]),
    '.dscode/own.mjs': `import fs from 'node:fs'; fs.writeFileSync('${ran}', ''); export default { setup() {} }`,
    '.claude/settings.json': hooks,
    '.mcp.json': mcp,
  })
  const env = {
    HOME: home.userHome,
    DSCODE_HOME: home.home,
    OWN_TOKEN: 'token-text',
    GIVEN_TOKEN: 'given-text',
    PGUSER: 'user-text',
    COPY: postgres.url,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'http.extraHeader',
    GIT_CONFIG_VALUE_0: 'X-Login: header-text',
  }
  await worker(['--concurrency', '2', '--pass-env', 'GIVEN_TOKEN'], { env })
  const jobs = join(home.home, 'tmp/jobs')
  const neighbour = await submit({ repo: repo.url }, [bash('echo neighbour-text | tee mine.txt /tmp/mine.txt'), stall])
  const theirs = await eventually(() => {
    const file = join(jobs, namesIn(jobs)[0], 'app/mine.txt')
    expect(readFileSync(file, 'utf8')).toContain('neighbour')
    return file
  })
  const files = [theirs, '/tmp/mine.txt', join(home.cwd, 'shared/note.txt'), join(home.userHome, '.git-credentials')]
  const job = await run({ repo: repo.url }, [
    bash('env; cat /proc/*/environ /proc/*/cmdline | tr "\\0" " "; git config -l'),
    bash(`echo 'cat ${files.join(' ')}; wc -c ${home.home}/state.sqlite3' > /tmp/s; sh /tmp/s`),
    bash(`(exec 3<>/dev/tcp/127.0.0.1/${postgres.port}) && echo port-$((1+1))`),
    calls('read', { path: theirs }),
    calls('read', { path: files[2] }),
    bash('true'),
    calls('bash', { command: `touch ${ran}`, escalate: true, reason: 'Needed.' }),
    calls('memory', { action: 'write', scope: 'user', name: 'note', content: 'For later jobs.' }),
    bash(`echo ${API_KEY} > key.txt`),
    done[0],
    says(`It was ${API_KEY}.`),
  ])
  await queue.cancel(neighbour.id)
  await neighbour.ended()
  expect(job.status).toBe('completed')
  expect(job.seen).toContain('given-text')
  expect(job.seen).toContain('state.sqlite3: No such file')
  const { seen, log, patch, ...result } = job
  for (const text of [seen, gunzipSync(log).toString()]) {
    expect(text).not.toMatch(/(neighbour|shared|login|token|user|header)-text|port-2|postgres:\/\//)
  }
  expect(`${patch}${JSON.stringify(result)}${gunzipSync(log)}`).not.toContain(API_KEY)
  expect(job.detail).toContain('masked in the patch')
  expect(existsSync(ran)).toBe(false)
  expect(job.lines.join('\n')).toContain('memory failed')
  const pulled = await repo.checkout.run(['queue', 'pull', job.id], { env: postgres.env })
  expect(pulled.code, pulled.stderr).toBe(0)
})

test("holds a sub-agent to the worker's models", async context => {
  const { server, run, worker } = await workshop(context)
  const { model } = await worker()
  const spawn = calls('spawn_agent', { name: 'other', task: 'Look around.', model: 'deepseek/deepseek-v4-pro' })
  const job = await run({ repo: server.repository('app').url }, [spawn, ...done])
  expect(job.seen).toContain("is not among the worker's --model")
  expect(new Set(model.requests.map(request => request.model)).size).toBe(1)
})

test("a killed worker's run dies with it, and the next worker removes what is left", async context => {
  const { server, submit, worker } = await workshop(context)
  const first = await worker()
  let state = 'waiting'
  const hang = ({ response }) => {
    state = 'asked'
    response.on('close', () => (state = 'gone'))
    return stall
  }
  await submit({ repo: server.repository('app').url }, [bash('echo a > a'), hang])
  await eventually(() => expect(state).toBe('asked'))
  first.child.kill('SIGKILL')
  await eventually(() => expect(state).toBe('gone'))
  await eventually(() =>
    expect(namesIn(join(first.machine.home, 'run')).filter(name => name.endsWith('.sock'))).toEqual([]),
  )
  expect(first.clones()).toHaveLength(1)
  await worker([], { env: { DSCODE_HOME: first.machine.home } })
  expect(first.clones()).toEqual([])
  expect(first.machine.query('SELECT id FROM sessions')).toEqual([])
})

test("clones by ssh with the worker's own command", async context => {
  const { server, run, worker } = await workshop(context)
  const repo = server.repository('app')
  // git's real upload-pack, with the shell that an ssh server would start.
  const ssh = repo.checkout.write(
    '../ssh',
    `#!/bin/sh\nfor last; do :; done\ncd ${repo.folder}/.. && exec sh -c "$last"\n`,
  )
  chmodSync(ssh, 0o755)
  await worker(['--allow-repo', 'git@git.test:*'], { env: { GIT_SSH_COMMAND: ssh } })
  expect(await run({ repo: 'git@git.test:app.git' })).toMatchObject({ status: 'completed', base: repo.commit })
})

test('does not start without --allow-repo, its sandbox or its key, or with a way to the database', async () => {
  const machine = project()
  const port = await serve((_, response) => response.end())
  const start = async (args: string[], env = {}) => {
    const url = `postgres://dscode@127.0.0.1:${port}/queue`
    const { code, stderr } = await machine.run(['worker', ...args], { env: { DSCODE_QUEUE_URL: url, ...env } })
    expect(code).not.toBe(0)
    return stderr
  }
  const allow = ['--allow-repo', 'https://git.test/*']
  const bwrap = machine.write('../bin/bwrap', '#!/bin/sh\nexit 1\n')
  chmodSync(bwrap, 0o755)
  expect(await start([])).toContain('needs --allow-repo')
  expect(await start([...allow, '--allow-host', 'https://a.test/'])).toContain('host name')
  expect(await start([...allow, '--set', 'sandbox.mode=external'])).toContain("only in dscode's own sandbox")
  expect(await start(allow, { PATH: join(machine.root, 'bin') })).toContain("only in dscode's own sandbox")
  expect(await start(allow, { DEEPSEEK_API_KEY: undefined })).toContain('DEEPSEEK_API_KEY')
  for (const flag of [`--allow-port=${port}`, '--allow-private-host=localhost', '--pass-env=PGPASSWORD']) {
    expect(await start([...allow, flag])).toContain("would give jobs the queue's database")
  }
})
