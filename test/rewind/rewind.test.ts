import { execFileSync } from 'node:child_process'
import { chmodSync, readdirSync, readlinkSync, rmSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { CLOCK_LAG_MS, isSettled } from '../../lib/file-times.ts'
import { calls, project, says } from '../support/project.ts'
import { bash, conversation, storedText } from './support.ts'

test('rewinds conversation and files in a plain folder, spares the user, and can be undone', async () => {
  const p = project({
    'a.txt': 'a\r\n',
    'gone/é f.txt': 'kept\n',
    'mine.txt': '1\n',
    'both.txt': '1\n',
    swap: 'file\n',
  })
  chmodSync(join(p.cwd, 'a.txt'), 0o600)
  const { state, say, changed } = conversation(p)
  await say('Zeroth', [calls('read', { path: 'a.txt' }), says('Read.')])
  expect(p.exists(join(p.home, 'snapshots'))).toBe(false)
  const first = 'echo b > a.txt; rm -r gone swap; mkdir swap; echo in > swap/in; ln -s a.txt link'
  await say('First', bash(`${first}; echo 2 > mine.txt; echo 2 > both.txt`))
  p.write('both.txt', 'user\n')
  await say('Second', bash('echo c > a.txt; echo 3 >> both.txt'))
  p.write('mine.txt', 'user\n')
  expect(changed()[1]).toEqual(['a.txt', 'both.txt'])

  const script = (...flags: string[]) => p.run(['session', 'rewind', state.id, ...flags])
  expect((await script()).stdout).toContain(
    'Turn 1: Zeroth\nTurn 2: First (changed 7 files)\nTurn 3: Second (changed 2 files)',
  )
  const preview = JSON.parse((await script('--turn', '2', '--json')).stdout)
  expect(preview.text).toMatch(/lose 2 turns.\n5 files would be restored.\nLeft alone.*\n {2}both.txt\n {2}mine.txt$/)
  expect(preview.diff).toContain('-c\n+a\r\n')
  expect(p.read('a.txt')).toBe('c\n')

  const done = JSON.parse((await script('--turn', '2', '--yes', '--json')).stdout)
  expect(done).toMatchObject({ applied: true, draft: 'First' })
  const contents = ['a.txt', 'gone/é f.txt', 'swap', 'mine.txt', 'both.txt'].map(p.read)
  expect(contents).toEqual(['a\r\n', 'kept\n', 'file\n', 'user\n', 'user\n3\n'])
  expect(readdirSync(p.cwd).sort()).toEqual(['a.txt', 'both.txt', 'gone', 'mine.txt', 'swap'])
  expect(statSync(join(p.cwd, 'a.txt')).mode & 0o777).toBe(0o600)
  const epoch = () => JSON.stringify(p.events(state.id).findLast(({ type }) => type === 'epoch').data.messages)
  expect(epoch().match(/Zeroth|First|Second/g)).toEqual(['Zeroth'])

  await script('--undo', '--yes')
  expect([p.read('a.txt'), p.read('swap/in'), p.exists('gone')]).toEqual(['c\n', 'in\n', false])
  expect(readlinkSync(join(p.cwd, 'link'))).toBe('a.txt')
  expect(epoch().match(/Zeroth|First|Second/g)).toEqual(['Zeroth', 'First', 'Second'])
  p.query("UPDATE events SET actor = 'plugin:goals' WHERE type = 'turn.start'")
  const ofPlugin = await script('--turn', '3', '--only', 'conversation', '--yes', '--json')
  expect(JSON.parse(ofPlugin.stdout)).toEqual({ applied: true, text: expect.any(String) })
  const unknown = await script('--turn', '9')
  expect([unknown.code, unknown.stderr]).toEqual([1, expect.stringContaining('from 1 to 2')])
})

test("leaves the user's git, ignored files and denied files alone, and obeys no git config", async () => {
  const p = project({
    '.gitignore': '/app/dist/\n*.log\n',
    'app/.gitignore': 'local.cfg\n',
    'app/.gitattributes': '* text eol=crlf filter=trap ident\n',
    'app/local.cfg': 'ignored-content\n',
    'app/dist/out': 'ignored-content\n',
    'app/keys/id.secret': 'denied-content\n',
    'app/a.txt': '$Id$ a\n',
    'app/inner/b.txt': 'b\n',
  })
  const trap = `touch ${join(p.root, 'sprung')}`
  for (const folder of ['.', 'app/inner']) {
    p.git('-C', folder, 'init', '-q')
    for (const key of ['core.fsmonitor', 'filter.trap.clean', 'filter.trap.smudge'])
      p.git('-C', folder, 'config', key, trap)
  }
  const gitFiles = () => readdirSync(join(p.cwd, '.git'), { recursive: true }).sort()
  const before = gitFiles()
  const deny = p.patch([{ id: 'permissions', config: { denyRead: ['**/*.secret'] } }])
  const { say, changed } = conversation(p, deny, join(p.cwd, 'app'))
  await say('Change', bash('echo x | tee a.txt inner/b.txt dist/out run.log; : > .gitignore'))
  expect(changed()).toEqual([['.gitignore', 'a.txt', 'inner/b.txt']])
  expect(storedText(p)).not.toContain('denied-content')
  expect((await say('/diff')).stdout).toContain('changed 3 files')
  await say('/rewind last files --yes')
  expect(['a.txt', 'inner/b.txt', 'local.cfg', 'dist/out'].map(path => p.read(`app/${path}`))).toEqual([
    '$Id$ a\n',
    'b\n',
    'ignored-content\n',
    'x\n',
  ])
  const sent = JSON.stringify((await say('Next')).model.requests[0]?.messages)
  expect(sent).toMatch(/Change.*put these files back.*inner\/b.txt.*Next/)
  expect([gitFiles(), p.exists('../sprung')]).toEqual([before, false])
})

test('never writes through a link that has replaced a folder', async () => {
  const p = project({ 'src/a.txt': 'a\n', '../outside/other': '' })
  const { say } = conversation(p)
  await say('Delete', bash('rm -r src'))
  execFileSync('ln', ['-s', '../outside', 'src'], { cwd: p.cwd })
  const run = await say('/rewind 1 files --yes')
  expect([run.code, run.stdout + run.stderr]).toEqual([1, expect.stringContaining('could not be restored')])
  expect(p.exists('../outside/a.txt')).toBe(false)
})

test('a turn whose Host was killed can still be rewound', async () => {
  const p = project({ 'a.txt': 'a\n' })
  const { state, args, say } = conversation(p)
  const script = [calls('bash', { command: 'echo b > a.txt' }), { end: 'stall' as const }]
  const { child, model, finished } = await p.start(args('Change'), { script })
  await expect.poll(() => model.requests.length, { timeout: 30_000 }).toBe(2)
  child.kill('SIGKILL')
  await finished
  state.id = p.query('SELECT id FROM sessions')[0].id
  await say('/rewind 1 both --yes')
  expect(p.read('a.txt')).toBe('a\n')
})

test('a workspace that is too large is reported, and the work goes on', async () => {
  const p = project({ 'a.txt': 'more than ten bytes\n' })
  const run = await p.turn(bash('echo b > a.txt'), p.patch([{ id: 'rewind', config: { maxTotalBytes: 10 } }]))
  expect(run.notices.join()).toContain('rewind.maxTotalBytes')
  expect(p.read('a.txt')).toBe('b\n')
})

test("snapshots that outlive their session go at the next daily sweep, and another's stay", async () => {
  const p = project({ 'a.txt': 'only-the-deleted\n' })
  const [deleted, kept] = [conversation(p), conversation(p)]
  await deleted.say('One', bash('echo still-needed > a.txt'))
  p.query('DELETE FROM sessions WHERE id = ?', deleted.state.id)
  const folder = join(p.home, 'snapshots')
  const past = new Date(Date.now() - 3 * 86_400_000)
  for (const path of readdirSync(folder, { recursive: true })) utimesSync(join(folder, String(path)), past, past)
  expect(storedText(p)).toContain('only-the-deleted')
  await kept.say('Two', bash('echo new > a.txt'))
  expect(storedText(p).match(/only-the-deleted|still-needed/g)).toEqual(['still-needed'])

  rmSync(folder, { recursive: true })
  expect((await kept.say('/rewind 1')).stdout).toContain('snapshots of these turns are gone')
})

test('follows the ignore rules as they change, starting from an empty workspace', async () => {
  const p = project()
  const { say, changed } = conversation(p)
  await say('One', bash('mkdir empty logs; echo "*.log" > .gitignore; touch logs/a.log'))
  await say('Two', bash('touch empty/new logs/new; : > .gitignore'))
  expect(changed()).toEqual([['.gitignore'], ['.gitignore', 'empty/new', 'logs/new']])
  p.write('.gitignore', '\uFEFFlogs/\r\n')
  await say('Three', bash('echo x | tee empty/new logs/new'))
  expect(changed()[2]).toEqual(['empty/new'])
})

test('a turn that only uses file tools is not blamed for what the user saves meanwhile', async () => {
  const p = project()
  const { say, changed } = conversation(p)
  function userSaves() {
    p.write('mine.txt', 'user\n')
    return says('Done.')
  }
  await say('Write', [calls('write', { path: 'new.txt', content: 'x' }), userSaves])
  expect(changed()).toEqual([['new.txt']])
})

test('covers tracked files that are ignored, spares an edit made during the turn, and goes with its session', async () => {
  const p = project({
    '.gitignore': 'dist/\n',
    'app/dist/kept': 'old\n',
    'app/dist/built': 'old\n',
    'app/mine': 'old\n',
  })
  p.git('init', '-q')
  p.git('add', '-f', 'app/dist/kept')
  const { state, say, changed } = conversation(p, [], join(p.cwd, 'app'))
  const steps = bash('echo new | tee dist/kept dist/built 2>&1 && true')
  await say('Change', async () => {
    if (steps.length === 1) {
      // Clear of the ticks of the file system's clock, at both ends of the model's time.
      const began = Date.now()
      await expect.poll(() => statSync(p.write('app/mine', 'user\n')).ctimeMs).toBeGreaterThan(began + 2 * CLOCK_LAG_MS)
      await expect.poll(() => isSettled(statSync(join(p.cwd, 'app/mine')))).toBe(true)
    }
    return steps.shift()
  })
  expect(changed()).toEqual([['dist/kept']])
  expect((await say('/rewind 1 files --yes')).stdout).toMatch(/Left alone.*mine/)
  expect(['dist/kept', 'dist/built', 'mine'].map(path => p.read(`app/${path}`))).toEqual(['old\n', 'new\n', 'user\n'])
  expect(await p.run(['session', 'delete', state.id, '--yes'])).toMatchObject({ code: 0, stderr: '' })
  expect(storedText(p)).toBe('')
})
