import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { calls, project, ROOT, says, startModel } from '../support/project.ts'

/** A program of its own, with dscode installed beside it. It must end by itself. */
async function runProgram(p, source: string, script, ...args: string[]) {
  const file = p.write('../program/main.mjs', source)
  mkdirSync(join(p.root, 'program/node_modules'))
  symlinkSync(ROOT, join(p.root, 'program/node_modules/dscode'))
  const model = await startModel(script)
  const options = { cwd: p.cwd, env: { ...p.env, DEEPSEEK_BASE_URL: model.url }, timeout: 50_000 }
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [file, ...args], options)
  expect(stderr).toBe('')
  return { stdout, model }
}

/** `body` is that of an async function, whose result comes back as JSON. */
async function evaluate(p, body: string, script = []) {
  const source = `import { createAgent } from 'dscode/sdk'\nconsole.log(JSON.stringify(await (async () => {${body}})()))`
  return JSON.parse((await runProgram(p, source, script)).stdout)
}

test('the example works, and its second run goes on from the first', async () => {
  const p = project()
  const script = [
    calls('today', {}),
    calls('write', { path: 'DATE.txt', content: 'x' }),
    says('Done.'),
    says('Dated it.'),
  ]
  const { stdout, model } = await runProgram(
    p,
    readFileSync(join(ROOT, 'examples/embed/embed.mjs'), 'utf8'),
    script,
    p.cwd,
  )
  expect(stdout).toBe('→ today\n→ write\ncompleted: changed DATE.txt\nDated it.\n')
  const [third, fourth] = model.requests.slice(2).map(({ messages }) => messages)
  expect(fourth.slice(0, third.length)).toEqual(third)
})

test('a run gives the records and the result of exec', async () => {
  const script = [calls('write', { path: 'a.txt', content: 'x' }), says('Done.')]
  const { records, result } = await evaluate(
    project(),
    `const [agent, records] = [await createAgent({ trust: true }), []]
    const result = await agent.run({ prompt: 'Work.', onEvent: record => records.push(record) })
    await agent.close()
    return { records, result }`,
    script,
  )
  const comparable = list => list.map(({ sessionId, cwd, ...record }) => record)
  expect(comparable(records)).toEqual(comparable((await project().turn(script)).records))
  expect(result).toEqual(records.at(-1))
})

test('after close the process is as it was: no child, descriptor, listener or variable', async context => {
  requireProgram(context, 'bwrap')
  const work = [
    calls('bash', { command: 'sleep 987', background: true }),
    calls('bash', { command: 'echo a > a.txt' }),
    calls('grep', { pattern: 'a' }),
    says('Done.'),
  ]
  const states = await evaluate(
    project(),
    `const fs = await import('node:fs')
    const target = fd => { try { return fs.readlinkSync('/proc/self/fd/' + fd) } catch { return '' } }
    const state = () => ({
      children: fs.readFileSync('/proc/self/task/' + process.pid + '/children', 'utf8'),
      // Node opens a few for itself, once: at the first child process, thread or random number.
      files: fs.readdirSync('/proc/self/fd').map(target).filter(name => !/^(anon_inode|pipe:|\\/dev\\/(null|urandom)$|$)/.test(name)),
      resources: process.getActiveResourcesInfo(),
      listeners: process.eventNames().map(name => [String(name), process.listenerCount(name)]),
      env: { ...process.env },
      cwd: process.cwd(),
      write: process.stdout.write === Object.getPrototypeOf(process.stdout).write,
    })
    // A handle that has been closed stays listed until the event loop has been round, and a request until it is done.
    async function settled() {
      do await new Promise(done => setImmediate(setImmediate, done))
      while (process.getActiveResourcesInfo().some(name => name.includes('Req')))
    }
    // Node makes these at their first use.
    void [process.stdout, process.stderr]
    await settled()
    const states = [state()]
    for (const round of [1, 2]) {
      const agent = await createAgent({ trust: true })
      if ((await agent.run({ prompt: 'Work.' })).text !== 'Done.') throw new Error('The turn failed.')
      await agent.close()
      const closed = state()
      await settled()
      states.push({ ...state(), children: closed.children, files: closed.files })
    }
    return states`,
    [...work, ...work],
  )
  expect(states.slice(1)).toEqual([states[0], states[0]])
})

test('two agents work side by side, and closing one leaves the other its session, job and plugins', async context => {
  requireProgram(context, 'bwrap')
  const p = project({ 'one/x': '', 'two/x': '' })
  const job = calls('bash', { command: 'until [ -e go ]; do sleep 0.05; done; echo lived > job.txt', background: true })
  const second = await startModel([
    job,
    calls('who', {}),
    says('Two.'),
    calls('bash', { command: 'touch go; until [ -e job.txt ]; do sleep 0.05; done' }),
    says('Still two.'),
  ])
  const outcome = await evaluate(
    p,
    `const who = { needs: ['tools'], setup({ tools }, { name }) {
      tools.add({ name: 'who', description: 'Who.', parameters: { type: 'object' }, effect: 'read', run: () => name })
    } }
    const make = (cwd, patches) => createAgent({ cwd, trust: true, patches, plugins: [{ plugin: who, config: { name: cwd } }] })
    const elsewhere = { id: 'models', config: { connections: { deepseek: { baseUrl: '${second.url}' } } } }
    const [one, two] = await Promise.all([make('one'), make('two', [elsewhere])])
    const heard = [[], []]
    const run = (agent, at) => agent.run({ prompt: 'Go.', onEvent: r => r.name === 'who' && r.ok && heard[at].push(r.output) })
    const results = await Promise.all([one, two].map(run))
    await one.close()
    results.push(await run(two, 1))
    await two.close()
    return { heard, texts: results.map(({ text }) => text), sessions: new Set(results.map(r => r.sessionId)).size }`,
    [job, calls('who', {}), says('One.')],
  )
  expect(outcome).toEqual({ heard: [['one'], ['two']], texts: ['One.', 'Two.', 'Still two.'], sessions: 2 })
  expect([p.exists('one/job.txt'), p.read('two/job.txt')]).toEqual([false, 'lived\n'])
})

test('approvals and questions go to the program, and whatever is not a yes is a no', async () => {
  const p = project()
  const writes = ['yes', 'no', 'throws', 'truthy'].map(path => calls('write', { path, content: 'x' }))
  const { denied, answers } = await evaluate(
    p,
    `const replies = { yes: () => true, no: () => ({ decision: 'deny', message: 'Not that.' }), truthy: () => 'no',
      throws() { throw new Error('Oops.') } }
    const given = { one: 'major', several: ['Homebrew', 'npm'] }
    const agent = await createAgent({
      trust: true,
      settings: { permission: 'ask' },
      patches: ['${ROOT}/examples/release-questions/overlay.yml'],
      onApproval: ({ action }) => replies[action.writes[0].split('/').pop()](),
      onQuestion: ({ kind }) => given[kind],
    })
    let answers
    const { denied } = await agent.run({ prompt: 'Go.', onEvent: r => { if (r.name === 'plan_release') answers = r.output } })
    await agent.close()
    return { denied, answers }`,
    [writes[1], writes[0], writes[2], writes[3], calls('plan_release', {}), says('Done.')],
  )
  expect(['yes', 'no', 'throws', 'truthy'].filter(p.exists)).toEqual(['yes'])
  expect(denied[0].reason).toContain('Not that.')
  expect(answers).toMatch(/answered: major\n.*answered: npm, Homebrew\n.*dismissed: $/)
})

test('a signal, a throw in onEvent and close each end a run, and misuse is named', async () => {
  const hang = calls('bash', { command: 'sleep 987' })
  const outcomes = await evaluate(
    project(),
    `const failure = work => work.then(() => 'no failure', error => error.message)
    const agent = await createAgent({ trust: true, onApproval: () => true })
    const atCall = act => ({ prompt: 'Go.', onEvent: ({ type }) => type === 'tool' && act() })
    const stop = new AbortController()
    const running = agent.run({ ...atCall(() => stop.abort()), signal: stop.signal })
    return [
      await failure(agent.run({ prompt: 'Too.' })),
      (await running).reason,
      (await agent.run({ prompt: 'Never sent.', signal: stop.signal })).reason,
      await failure(agent.run(atCall(async () => { throw new Error('Mine.') }))),
      (await agent.run({ prompt: 'Again.' })).text,
      (await agent.run(atCall(() => agent.close()))).reason,
      await agent.close().then(() => failure(agent.run({ prompt: 'Late.' }))),
      await failure(createAgent({ trusted: true })),
      await failure(createAgent({ settings: { permision: 'read-only' } })),
      await failure(createAgent({ patches: [{ id: 'shell', config: { timeout: 1 } }] })),
      await failure(createAgent({ plugins: [{ name: 'broken', setup() { throw new Error('No.') } }] })),
    ]`,
    [hang, hang, says('Fine.'), hang],
  )
  expect(outcomes).toEqual([
    expect.stringContaining('running a prompt already'),
    'aborted',
    'aborted',
    'Mine.',
    'Fine.',
    'aborted',
    expect.stringContaining('is closed'),
    expect.stringContaining('There is no option "trusted"'),
    expect.stringContaining('no setting "permision"'),
    expect.stringContaining('patches[0]: bad config for "shell"'),
    expect.stringMatching(/^plugins\[0\]: plugin "broken".*No\. Mend it, or take it out of "plugins"/),
  ])
})

test("the user's ask rules for Claude Code bind an agent that can be asked", async () => {
  const p = project()
  p.write(join(p.userHome, '.claude/settings.json'), JSON.stringify({ permissions: { ask: ['Edit(a)'] } }))
  const body = `const agent = await createAgent({ trust: true, onApproval: () => false })
    await agent.run({ prompt: 'Go.' })
    await agent.close()
    return null`
  await evaluate(p, body, ['a', 'b'].map(path => calls('write', { path, content: '' })).concat(says('Done.')))
  expect(['a', 'b'].filter(p.exists)).toEqual(['b'])
})
