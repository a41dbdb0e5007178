import { statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { BoundedOutput, MAX_SAVED_BYTES } from '../../plugins/tools/output.ts'
import { API_KEY, calls, project, says, temporaryFolder } from '../support/project.ts'

/** `body` can call `tool(name, effect, run, more)`. */
const plugin = (body: string) => `export default { needs: ['tools', 'agent'], setup({ tools, agent }) {
  const tool = (name, effect, run, more) => tools.add({ name, description: '', parameters: { type: 'object' }, effect, run, ...more })
  ${body}
} }`
const together = (...names: string[]) => ({ calls: names.map(name => ({ name })) })
const outputs = run => run.toolResults.map(({ output }) => output)

test('an approval that nobody can answer is denied at once, at any depth, and the turn goes on', async () => {
  const p = project()
  const body = `tool('vague', undefined, () => 'ran')
    tool('outer', 'read', async (_, { call }) => (await call({ name: 'vague', arguments: {} })).content[0].text)`
  const args = ['exec', '--json', '--trust', ...p.plugin('mine', plugin(body)), 'go']
  const script = [calls('outer'), calls('read', { path: '.' }), calls('vague'), says('Gave up.')]
  const [denied, allowed] = await Promise.all([args, [...args, '--approve-all']].map(all => p.run(all, { script })))
  expect(denied).toMatchObject({ code: 0, result: { denied: [{ name: 'vague' }, { name: 'vague' }] } })
  expect(denied.stderr).toContain('--approve-all')

  expect(outputs(allowed).filter(output => output === 'ran')).toHaveLength(3)
  const types = p.events(allowed.result.sessionId).map(({ type }) => type)
  expect(types.join()).toContain('tool.call,tool.call,approval.asked,approval.answered,tool.result,tool.result')
})

test('a guard cannot allow, its denial wins over a question, and its failure denies', async () => {
  const p = project()
  const body = `for (const name of ['a', 'b', 'c']) tool(name, 'read', () => 'ran')
    tools.hooks.guard.tap('first', ({ name }) => ({ decision: name === 'a' ? 'ask' : 'allow', reason: 'Sure?' }))
    tools.hooks.guard.tapPromise('second', async ({ name }) => {
      if (name === 'b') throw new Error('boom')
      if (name === 'a') return { decision: 'deny', reason: 'Never.' }
    })`
  const run = await p.turn([calls('a'), calls('b'), calls('c'), says('Done.')], p.plugin('mine', plugin(body)))
  expect(outputs(run)).toEqual(['Denied: Never.', 'Denied: A permission check failed: boom', 'ran'])
})

test('bad calls and failing tools become results that tell the model what to do', async () => {
  const p = project({ 'a.txt': 'text' })
  const body = `tool('throws', 'read', () => { throw new Error('boom') })
    tool('typed', 'read', () => 'ran', { parameters: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] } })
    tool('leaks', 'read', (_, { write }) => { write('key ${API_KEY.slice(0, 9)}'); write('${API_KEY.slice(9)} and s'); return '' })`
  const script = [
    calls('throws'),
    calls('typed', { n: 'one' }),
    calls('typed', '[1]'),
    calls('absent'),
    calls('leaks'),
    calls('read', { path: 'a.txt', offset: null }),
    says('Done.'),
  ]
  const run = await p.turn(script, p.plugin('mine', plugin(body)))
  expect(outputs(run)).toEqual([
    'boom',
    expect.stringContaining('n: must be integer'),
    expect.stringContaining('not a JSON object'),
    expect.stringMatching(/no tool named "absent".*read/),
    'key [secret] and s',
    expect.stringContaining('text'),
  ])
})

test('reads overlap, a change waits for them, results keep their order, and a long one is cut and can be paged', async () => {
  const p = project()
  const body = `let release, finished = 0
    const released = new Promise(resolve => { release = resolve })
    // Many turns of the event loop, in which a change that did not wait would run.
    const linger = async () => { for (let n = 0; n < 1000; n++) await new Promise(setImmediate) }
    tool('waits', 'read', async () => { await released; await linger(); return 'read ' + ++finished })
    tool('releases', 'read', () => { release(); return 'read ' + ++finished })
    tool('changes', 'session', () => 'after ' + finished)
    tool('long', 'read', () => Array.from({ length: 50000 }, (_, n) => 'line ' + (n + 1)).join('\\n'))`
  const page = ({ request }) =>
    calls('read', { path: /in (\S+\.txt)/.exec(request.messages.at(-1).content)[1], offset: 25_000, limit: 1 })
  const script = [together('waits', 'releases', 'changes', 'long'), page, says('Done.')]
  const run = await p.turn(script, p.plugin('mine', plugin(body)))
  const results = run.model.requests[2].messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
  expect(results.slice(0, 3)).toEqual(['read 2', 'read 1', 'after 2'])
  const [bounded, paged] = results.slice(3)
  expect(bounded).toMatch(/^line 1\n[\s\S]*characters omitted[\s\S]*line 50000$/)
  expect(bounded.length).toBeLessThan(33_000)
  expect(paged).toContain('line 25000')
})

test('at most 64 MB is saved, and a cut never splits a character', () => {
  const output = new BoundedOutput({ limit: 202, folder: temporaryFolder() })
  const megabyte = '😀'.repeat(1024 * 256)
  for (let n = 0; n < 65; n++) output.write(megabyte)
  const text = output.finish()
  expect(text.isWellFormed()).toBe(true)
  expect(statSync(/first 64 MB are in (\S+)/.exec(text)[1]).size).toBe(MAX_SAVED_BYTES)
})

test('a tool that ignores its signal cannot hold up a stop, and one that can never finish is an error', async () => {
  const p = project()
  const body = `tool('deaf', 'read', () => { console.log('running'); return new Promise(done => setTimeout(done, 1e6)) })
    tool('stuck', 'read', () => new Promise(() => {}))`
  const args = ['exec', '--json', ...p.plugin('mine', plugin(body)), 'go']
  // After a command, so that a sandbox is running too.
  const stuck = await p.start([...args, '--trust'], { script: [calls('bash', { command: 'true' }), calls('stuck')] })
  const deaf = await p.start(args, { script: [calls('deaf')] })
  await expect.poll(() => deaf.output.stderr).toContain('running')
  deaf.child.kill('SIGINT')
  const interrupted = { ok: false, output: expect.stringContaining('Interrupted') }
  expect(await deaf.finished).toMatchObject({ code: 130, toolResults: [interrupted] })
  expect(await stuck.finished).toMatchObject({
    code: 1,
    result: { error: expect.stringContaining('can never happen') },
  })
})
