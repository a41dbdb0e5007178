import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { bash, conversation, type Project, shell } from './support.ts'

const waitFor = (name: string) => `until [ -e ../signals/${name} ]; do sleep 0.02; done`
const UNCONFINED = ['--access', 'full-access']
const signalled = (p: Project, name: string) => expect.poll(() => p.exists(`../signals/${name}`)).toBe(true)
/** Clear of the ticks of the file system's clock, at both ends. */
const saving = (p: Project, path: string, reply) => async () => {
  await setTimeout(50)
  p.write(path, 'user\n')
  await setTimeout(50)
  return reply
}

test('leaves what another session wrote during a command, and says where it cannot tell', async () => {
  const p = project({ 'old.txt': 'old\n', '../signals/none': '' })
  const [a, b] = [conversation(p, UNCONFINED), conversation(p, UNCONFINED)]
  const unplain = (name: string) => `name=${name}; echo x > $name`
  const running = a.say(
    'A',
    bash(
      `${unplain('early')}; touch ../signals/a; ${waitFor('b')}; echo a > plain-a; touch ../signals/a2; ${waitFor('end')}`,
    ),
  )
  await signalled(p, 'a')
  const command = `echo b > plain-b; rm old.txt; ${unplain('unclear')}; touch ../signals/b; ${waitFor('a2')}`
  const ofB = await b.say('B', [calls('write', { path: 'tool-b', content: 'b' }), ...bash(command)])
  p.write('../signals/end', '')
  expect((await running).result.changedFiles).toEqual(['early', 'plain-a'])
  expect(ofB.result.changedFiles).toEqual(['old.txt', 'plain-b', 'tool-b'])
  expect((await a.say('/diff')).stdout).not.toContain('plain-b')
  expect((await a.say('/rewind 1')).stdout).toMatch(
    /2 files would be restored.*another session has changed them, or may have.*unclear/,
  )
  await a.say('/rewind 1 files --yes')
  expect(['early', 'plain-a', 'plain-b', 'tool-b', 'unclear', 'old.txt'].filter(p.exists)).toEqual([
    'plain-b',
    'tool-b',
    'unclear',
  ])
})

test('each of several runs at once claims only its own file', async () => {
  const p = project()
  const names = ['a', 'b', 'c', 'd']
  const allThere = `until [ $(ls | wc -l) = ${names.length} ]; do sleep 0.02; done`
  const runs = await Promise.all(names.map(name => p.turn(bash(`echo x > ${name}; ${allThere}`))))
  expect(runs.map(({ result }) => result.changedFiles)).toEqual(names.map(name => [name]))
})

test('never deletes what may be the only copy of an ignored file', async () => {
  const ignored = { '.env': 'env\n', 'cache/data': 'data\n', 'key.pem': 'key\n', 'token.pem': 'token\n', 'run.log': '' }
  const p = project({ ...ignored, '.gitignore': '/.env\n/cache/\n*.pem\n*.log\n', 'a.txt': 'a\n' })
  await setTimeout(30)
  const { say } = conversation(p)
  const moves = 'mkdir config; mv .env config/dev.env; f=cache/data; mv $f data; cp key.pem key.txt'
  await say(
    'Move',
    bash(`${moves}; mv token.pem token; sed -i s/t/T/ token; mv a.txt b.txt; echo more >> b.txt; touch new`),
  )
  await say('Clean up', bash('rm key.pem run.log'))
  const { stdout } = await say('/rewind 1 files --yes')
  expect(stdout).toMatch(/only copy.*config\/dev.env.*no snapshot has them.*run.log/)
  expect(['config/dev.env', 'data', 'key.txt', 'token', 'a.txt'].map(p.read)).toEqual([
    'env\n',
    'data\n',
    'key\n',
    'Token\n',
    'a\n',
  ])
  expect(['b.txt', 'new'].filter(p.exists)).toEqual([])
})

test("keeps the user's edit that the turn then built on, and names what a job or the user may have written", async () => {
  const p = project({ 'a.txt': 'a\n' })
  const { say } = conversation(p)
  await say('Work', [
    calls('bash', { command: 'true' }),
    saving(p, 'a.txt', calls('bash', { command: 'echo agent >> a.txt' })),
    calls('bash', { command: 'sleep 30', background: true }),
    saving(p, 'b.txt', says('Done.')),
  ])
  expect((await say('/rewind 1')).stdout).toMatch(/you have changed them:\\n {2}a.txt.*may be yours:\\n {2}b.txt/)
})

test('what the user writes after dscode was killed is theirs', async () => {
  const p = project({ 'a.txt': 'a\n' })
  const { state, args, say } = conversation(p)
  const script = [calls('bash', { command: 'echo b > a.txt' }), { end: 'stall' as const }]
  const { child, model, finished } = await p.start(args('Change'), { script })
  await expect.poll(() => model.requests.length).toBe(2)
  child.kill('SIGKILL')
  await finished
  await saving(p, 'mine.txt', undefined)()
  state.id = p.query('SELECT id FROM sessions')[0].id
  await say('/rewind 1 both --yes')
  expect(['a.txt', 'mine.txt'].map(p.read)).toEqual(['a\n', 'user\n'])
})

test("a rename goes back with the user's edit, and stays where the old name is taken", async () => {
  const p = project({ 'a.txt': 'a\n', notes: 'notes\n', log: 'log\n' })
  const { say } = conversation(p)
  await say('Edit', bash('echo agent >> a.txt'))
  p.write('a.txt', 'user\n')
  await say('Rename', bash('mv a.txt b.txt; mv notes notes.old; f=log; mv $f $(echo $f | tr g x)'))
  p.write('notes', 'new notes\n')
  p.write('log', 'new log\n')
  await say('/rewind 1 files --yes')
  expect(['a.txt', 'notes', 'notes.old', 'lox'].map(p.read)).toEqual(['user\n', 'new notes\n', 'notes\n', 'log\n'])
  expect(p.exists('b.txt')).toBe(false)
})

test("keeps the user's save that a later command touched without naming it", async () => {
  const p = project({ 'a.txt': 'a\n', 'b.txt': 'b\n' })
  const { say } = conversation(p)
  const format = calls('bash', { command: 'ls | xargs sed -i "s/$/;/"' })
  await say('Format', [calls('bash', { command: 'true' }), saving(p, 'a.txt', format), says('Done.')])
  await say('/rewind 1 files --yes')
  expect(['a.txt', 'b.txt'].map(p.read)).toEqual(['user;\n', 'b\n'])
})

test('keeps what was made from an ignored file that is gone, and names one that was overwritten', async () => {
  const ignored = { 'cache/data': 'data\n', 'x.log': 'x\n', 'y.log': 'y\n', 'z.log': 'z\n', '.env': 'env\n' }
  const p = project({ ...ignored, '.gitignore': '.env\ncache/\n*.log\n', 'a.txt': 'a\n', 'b.txt': 'b\n' })
  await setTimeout(30)
  const { say } = conversation(p)
  const steps = ['cp cache/data data', 'gzip x.log', 'split y.log part_', 'cat .env >> a.txt', 'echo > z.log']
  await say('Tidy', bash(`${steps.join('; ')}; rm cache/data y.log .env; touch new; echo > b.txt`))
  expect((await say('/rewind 1 files --yes')).stdout).toMatch(/were changed, and no snapshot has them:\\n {2}z.log/)
  expect(['data', 'part_aa', 'a.txt', 'b.txt'].map(p.read)).toEqual(['data\n', 'y\n', 'a\nenv\n', 'b\n'])
  expect(['x.log.gz', 'new'].filter(p.exists)).toEqual(['x.log.gz'])
})

test("leaves the files of the user's stash that the turn popped", async () => {
  const p = project({ 'a.txt': 'a\n', 'b.txt': 'b\n' })
  shell(p, 'git init -q; git add .; git commit -qm first; echo mine | tee a.txt new.txt; git stash -u')
  const { say } = conversation(p)
  await say('Pop', bash('git stash pop; echo agent > b.txt'))
  await say('/rewind 1 files --yes')
  expect(['a.txt', 'new.txt', 'b.txt'].map(p.read)).toEqual(['mine\n', 'mine\n', 'b\n'])
})

test('says that a turn has no snapshot', async () => {
  const config = JSON.stringify([{ id: 'rewind', config: { maxTotalBytes: 1 } }])
  const p = project({ 'a.txt': 'large\n', '../dscode-home/config.yml': config })
  const { say } = conversation(p)
  await say('Change', bash('echo b > a.txt'))
  expect((await say('/rewind 1')).stdout).toMatch(/A turn has no snapshot.*The files exceed 1 bytes/)
})

test.each(['index', 'loan.json'])('starts anew when the %s of earlier scans is damaged', async name => {
  const p = project({ 'a.txt': 'a\n' })
  const { say } = conversation(p)
  await say('One', bash('echo b > a.txt'))
  const repository = readdirSync(join(p.home, 'snapshots')).find(entry => entry.endsWith('.git'))
  writeFileSync(join(p.home, 'snapshots', repository, name), 'damaged by a crash, and long enough to be looked at')
  await say('Two', bash('echo c > a.txt'))
  await say('/rewind 2 files --yes')
  expect(p.read('a.txt')).toBe('b\n')
})
