import { setTimeout as sleep } from 'node:timers/promises'
import { beforeEach, expect, test } from 'vitest'
import { bash, requireSandbox, unattended } from '../sandbox/support.ts'
import { cast, meeting, resultsOf, spawn } from '../subagents/support.ts'
import { API_KEY, calls, project, says, startModel } from '../support/project.ts'
import { edit, errorsIn, toolNames, withFake, withLsp } from './support.ts'

beforeEach(requireSandbox)

const serverOf = output => /\(server (\w+)\)/.exec(output)[1]
const addBad = word => edit('a.fake', 'fine', `bad ${word}\nfine`)

test('a server that names no versions, and first says that all is well, shows no old error as new', async () => {
  const { outputs } = await unattended(withFake({ args: ['unversioned'] }), [addBad('new')])
  expect(errorsIn(outputs[0])).toEqual(['a.fake:2'])
})

test('a server that hangs is waited for once, and every edit is kept', async () => {
  const p = withFake({ waitSeconds: 1.5 })
  const { outputs, notices } = await unattended(p, [edit('a.fake', 'old', 'hang'), addBad('new')])
  for (const output of outputs) expect(output).toMatch(/^Edited a\.fake\.\n.*not checked/)
  expect(notices).toMatch(/did not answer within 1.5 s.*\n.*is still busy/)
  expect(p.read('a.fake')).toBe('bad hang\nbad new\nfine\n')
})

test('a stop does not wait for a server', async () => {
  const p = withFake({ waitSeconds: 60 })
  const script = [edit('a.fake', 'old', 'hang')]
  const { child, finished } = await p.start(['exec', '--json', '--trust', 'Go.'], { script })
  await expect.poll(() => p.read('a.fake'), { timeout: 10_000 }).toContain('hang')
  child.kill('SIGINT')
  expect((await finished).toolResults.map(({ output }) => output)).toEqual(['Edited a.fake.'])
})

test('a server that keeps failing is started three times, and stays on offer', async () => {
  const p = withFake({ files: { 'a.fake': 'garbage\nfine\n' } })
  const { outputs, notices, run } = await unattended(p, ['a', 'b', 'c', 'd'].map(addBad))
  expect(outputs.map(output => output.includes('not checked'))).toEqual([true, true, true, false])
  expect(notices).toMatch(/stays off.*not the protocol/)
  expect(toolNames(run.model.requests.at(-1))).toContain('lsp')
})

test('errors are bounded and masked, and those of a script come with its result', async () => {
  const many = Array.from({ length: 50 }, (_, index) => `bad ${index} ${API_KEY} ${'x'.repeat(2000)}`).join('\n')
  const p = withFake({ files: { 'many.txt': many } })
  const code = `await tools.edit({ path: 'a.fake', old_string: 'fine', new_string: 'bad for now' })
    return tools.edit({ path: 'a.fake', old_string: 'for now', new_string: 'for good' })`
  const { outputs } = await unattended(p, [calls('code', { code }), bash('cat many.txt >> a.fake')])
  expect(outputs.slice(0, 2)).toEqual(['Edited a.fake.', 'Edited a.fake.'])
  expect(outputs[2]).toContain('a.fake:2:1: bad for good')
  expect(errorsIn(outputs[3])).toHaveLength(20)
  expect(outputs[3]).toContain('and 30 more')
  expect(outputs[3].length).toBeLessThan(7000)
  expect(outputs[3]).not.toContain(API_KEY)
})

test('a server stays between edits, and stops when idle', async () => {
  const later = async () => sleep(1500, addBad('c'))
  const { outputs, notices } = await unattended(withFake({ idleSeconds: 1 }), [addBad('a'), addBad('b'), later])
  const [first, second, third] = outputs.map(serverOf)
  expect([second === first, third === first, notices]).toEqual([true, false, ''])
})

test('a sub-agent and its parent share one server, which outlives the child', async () => {
  const childDone = meeting()
  const script = cast({
    parent: [{ calls: [spawn('a')] }, childDone.after(addBad('parent'))],
    a: [addBad('child'), childDone.arrive(says('Done.'))],
  })
  const run = await withFake().turn(script)
  expect(serverOf(resultsOf(run, 'parent').at(-1))).toBe(serverOf(resultsOf(run, 'a')[0]))
})

test('past maxServers, the server that was needed longest ago makes room', async () => {
  const entry = extension => ({ command: [process.execPath, 'server.mjs'], extensions: { [extension]: 'fake' } })
  const p = withFake({ maxServers: 1, servers: { one: entry('.fake'), two: entry('.other') } })
  const { outputs } = await unattended(p, [
    addBad('a'),
    calls('write', { path: 'b.other', content: 'bad' }),
    addBad('b'),
  ])
  expect(new Set(outputs.map(serverOf)).size).toBe(3)
})

test("a server cannot write or ask for a host, and the user's edits meanwhile need no review", async () => {
  const target = await startModel([])
  const p = withFake({ args: ['busy', `localhost:${new URL(target.url).port}`], files: { 'AGENTS.md': 'One.' } })
  const meanwhile = () => {
    p.write('AGENTS.md', 'Two.')
    return addBad('b')
  }
  const { run, outputs, notices } = await unattended(p, [addBad('a'), meanwhile, 'true'])
  expect(serverOf(outputs[1])).toBe(serverOf(outputs[0]))
  expect([p.exists('index.db'), notices, run.result.unreviewed ?? []]).toEqual([
    false,
    'Loaded instructions from AGENTS.md.',
    [],
  ])
  expect(p.events(run.result.sessionId).filter(({ type }) => type.startsWith('approval'))).toEqual([])
})

test('without trust, a sandbox or a file to serve, there is no server and no tool', async () => {
  const untrusted = await withFake().run(['exec', '--json', 'Go.'], { script: [says('Done.')] })
  const p = withFake()
  const unconfined = await p.turn([addBad('a'), says('Done.')], p.patch([{ id: 'sandbox', disabled: true }]))
  expect(unconfined.toolResults[0].output).toBe('Edited a.fake.')
  expect(unconfined.notices.join()).toContain('Language servers stay off')
  const [empty, off] = [await withLsp({}).turn([says('Done.')]), await project({ 'a.c': '' }).turn([says('Done.')])]
  for (const { model } of [untrusted, unconfined, empty, off]) expect(toolNames(model.requests[0])).not.toContain('lsp')
})
