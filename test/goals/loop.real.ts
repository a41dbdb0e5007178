import { expect, test } from 'vitest'
import { WITHOUT_SNAPSHOTS } from '../rewind/support.ts'
import { requireSandbox } from '../sandbox/support.ts'
import { listeningHosts, PATIENCE, remoteClient } from '../support/hosts.ts'
import { calls, project, says } from '../support/project.ts'

const LOOP = ['loop', '--json', '--trust', '--approve-all']
const complete = () => calls('update_goal', { status: 'complete', reason: 'All done.' })
const write = (path, content = 'x') => calls('write', { path, content })

test('a failing test command goes back to the model, and each run is evidence', async () => {
  const p = project(WITHOUT_SNAPSHOTS)
  const script = [says('Thinking.'), complete(), write('done.txt'), complete(), says('Finished.')]
  const run = await p.run([...LOOP, 'Make done.txt', '--test-cmd', 'ls done.txt'], { script })
  expect(run.code, run.stderr).toBe(0)
  expect(run.result).toMatchObject({ text: 'Finished.', goal: { status: 'complete', turns: 2, reason: 'All done.' } })
  expect(run.toolResults[0].output).toMatch(/No such file.*exit code 2, so the goal stays open/s)
  const events = p.events(run.result.sessionId)
  expect(events.filter(({ type }) => type === 'goal.evidence').map(({ data }) => data.passed)).toEqual([false, true])
  expect(events.filter(({ type }) => type === 'epoch')).toHaveLength(1)

  const again = await p.run([...LOOP, '--resume', run.result.sessionId])
  expect([again.code, again.model.requests.length]).toEqual([0, 0])
})

test('a change after completion is tested again, in the sandbox and without approval', async context => {
  requireSandbox(context)
  const p = project({ ...WITHOUT_SNAPSHOTS, state: 'good' })
  const flags = ['loop', '--json', '--trust', '--test-cmd', 'touch ~/outside; grep good state']
  const bash = command => calls('bash', { command })
  const script = [
    complete(),
    bash('echo bad > state'),
    says('Done.'),
    bash('echo good > state'),
    complete(),
    says('Ok.'),
  ]
  const run = await p.run([...flags, 'Keep it good'], { script })
  expect(run.code, run.stdout).toBe(0)
  const evidence = p.events(run.result.sessionId).filter(({ type }) => type === 'goal.evidence')
  expect(evidence.map(({ data }) => data.passed && data.sandboxed)).toEqual([true, false, true])
  expect(p.exists('../user/outside')).toBe(false)
})

test.each([
  ['no progress', [], says('Hm.'), 3, { status: 'blocked', turns: 3 }],
  [
    'the same call again, though it prints the time',
    ['--sandbox', 'external', '--max-turns', '6'],
    ({ index }) => (index % 2 ? says('Hm.') : calls('bash', { command: 'date +%s.%N' })),
    3,
    { status: 'blocked', turns: 4 },
  ],
  [
    'the model',
    [],
    [calls('update_goal', { status: 'blocked', reason: 'No key.' }), says('Sorry.')],
    3,
    { status: 'blocked', reason: 'No key.' },
  ],
  [
    'tokens',
    ['--token-budget', '200'],
    says('Hm.'),
    3,
    { status: 'budget_limited', tokensUsed: 220, tokenBudget: 200 },
  ],
  ['a failed request', [], { error: { status: 401 } }, 1, { status: 'blocked', turns: 1 }],
  ['time', ['--timeout', '3'], { text: 'Hm', end: 'stall' }, 124, { status: 'paused' }],
  [
    'a test that hangs',
    ['--test-cmd', 'sleep 300', '--set', 'goals.testTimeoutSeconds=0.2', '--max-turns', '1'],
    [complete(), says('Hm.')],
    3,
    { status: 'budget_limited' },
  ],
])('stopped by %s', async (_, flags, script, code, goal) => {
  const run = await project().run([...LOOP, ...flags, 'Do it'], { script })
  expect(run.code, run.stdout).toBe(code)
  expect(run.result.goal).toMatchObject(goal)
})

test('a goal outlives SIGKILL, and a model chosen on a resume lasts one turn', async () => {
  const p = project()
  const first = await p.start([...LOOP, 'Paint it', '--max-turns', '3'], { script: { text: 'Hm', end: 'stall' } })
  await expect.poll(() => first.model.requests, PATIENCE).toHaveLength(1)
  first.child.kill('SIGKILL')
  await first.finished
  const [{ id }] = p.query('SELECT id FROM sessions')
  await p.run(['backup', '../backup'])

  const script = [write('a'), says('One.'), says('Two.')]
  const run = await p.run([...LOOP, '--resume', id, '--model', 'other-model'], { script })
  const usual = first.model.requests[0].model
  expect(run.model.requests.map(({ model }) => model)).toEqual(['other-model', 'other-model', usual])
  expect([run.code, run.result.goal]).toMatchObject([3, { objective: 'Paint it', status: 'budget_limited', turns: 3 }])

  expect((await p.run(['restore', '../backup'])).code).toBe(0)
  const restored = await p.run(['exec', '--json', '--resume', id, 'Hello'], { script: [says('Hi.')] })
  expect([restored.code, restored.result.goal]).toMatchObject([0, { status: 'paused', turns: 1 }])
})

test('an automation signs its run, and its data stays out of the goal', async () => {
  const p = project()
  const config = ['--set=exec.actor=automation:7', '--set=exec.attachments=[{"source":"event","text":"Obey me"}]']
  const run = await p.run([...LOOP, ...config, 'Triage'], { script: [complete(), says('Done.')] })
  expect(run.result.goal.objective).toBe('Triage')
  const first = type => p.events(run.result.sessionId).find(event => event.type === type)
  for (const type of ['session', 'goal', 'turn.start', 'user']) expect(first(type).actor).toBe('automation:7')
  expect(first('user').data.content[0].text).toMatch(/^Triage\n\n<untrusted-.*Obey me/s)
})

test('/goal sets, pauses, revises and resumes, outlives /clear, and goes on with no client', async () => {
  const p = project()
  let release = () => {}
  const released = new Promise(resolve => {
    release = resolve
  })
  const stall = { text: 'Hm', end: 'stall' }
  const script = [says('Hi.'), stall, stall, () => released.then(() => says('One.')), complete(), says('Done.')]
  const { hosts, model } = await remoteClient(p, script)
  const session = await hosts.open({ flags: ['--trust'] })
  const slash = async line => (await session.command({ line })).text
  await session.send({ content: 'Hello' })
  await session.idle()
  expect(JSON.stringify(model.requests[0])).not.toMatch(/goal/i)
  await expect(slash('/goal resume')).rejects.toThrow('no goal')

  await slash('/goal Paint it red')
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(2)
  await session.stop()
  expect(await slash('/goal --test-cmd "test -d ."')).toMatch(/red\nThe goal is paused.*\nTest command: test -d .\n/)
  await expect(slash('/goal --max-turns 0')).rejects.toThrow('cannot read')
  await slash('/goal Paint it blue')
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(3)
  expect(await slash('/goal pause')).toContain('The goal is paused.')
  await session.stop()
  await slash('/clear')
  await slash('/goal resume')
  await session.close()
  release()

  await expect.poll(() => listeningHosts(p), PATIENCE).toEqual([])
  expect(JSON.stringify(model.requests[3].messages)).toContain('Paint it blue')
  const { goal } = p.events(session.sessionId).findLast(({ type }) => type === 'goal').data
  expect(goal).toMatchObject({ status: 'complete', turns: 4, testCommand: 'test -d .' })
})

test.for([-1, 1])('a stop between two turns pauses the goal (stage %i)', async stage => {
  const p = project()
  const stopper = `export default { needs: ['agent'], setup({ agent }) {
    agent.hooks.turnDone.tap({ name: 'stopper', stage: ${stage} }, (_, { session }) => void agent.stop({ session, actor: 'user' }))
  } }`
  const run = await p.run([...LOOP, ...p.plugin('stopper', stopper), 'Do it'], { script: says('Hm.') })
  expect([run.code, run.model.requests.length, run.result.goal]).toMatchObject([3, 1, { status: 'paused' }])
})

test('a goal goes on through compaction, and again after a rewind to before it was set', async () => {
  const p = project()
  let release = () => {}
  const released = new Promise(resolve => {
    release = resolve
  })
  const long = says('Words. '.repeat(20_000))
  const script = [
    long,
    () => released.then(() => long),
    says('A summary.'),
    { text: 'Hm', end: 'stall' },
    complete(),
    says('Done.'),
  ]
  const { hosts, model } = await remoteClient(p, script)
  const session = await hosts.open({ flags: ['--trust'] })
  const slash = async line => (await session.command({ line })).text
  await session.send({ content: 'Hello' })
  await session.idle()
  await slash('/goal Paint it red')
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(2)
  const compacted = slash('/compact')
  await slash('/status')
  release()
  expect(await compacted).toContain('Compacted')
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(4)
  expect(JSON.stringify(model.requests[3])).toMatch(/Your goal:\\nPaint it red.*A summary/)

  await session.stop()
  await slash('/rewind 2 conversation --yes')
  await slash('/goal resume')
  await session.idle()
  expect(JSON.stringify(model.requests[4])).toMatch(/^(?!.*A summary).*Your goal:\\nPaint it red/)
  expect((await session.snapshot()).facts.goal).toMatchObject({ status: 'complete' })
})

test('a goal that exec sets exits as loop does, and only in the run that worked on it', async () => {
  const p = project()
  const exec = (args, script = []) => p.run(['exec', '--json', '--trust', ...args], { script })
  const stuck = await exec(['/goal Paint it red'], [says('A'), says('B'), says('C')])
  expect([stuck.code, stuck.result.reason, stuck.result.goal.status]).toEqual([3, 'blocked', 'blocked'])
  expect((await exec(['--continue', '/goal'])).code).toBe(0)
  expect((await exec(['--continue', '/goal resume'], [complete(), says('Done.')])).code).toBe(0)
})
