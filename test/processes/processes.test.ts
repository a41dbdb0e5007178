import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { membersOf, parsePs } from '../../lib/process-tree.ts'
import plugin from '../../plugins/processes/index.ts'
import { allEnd, isAlive, recordedPids, STRAYS } from '../support/pids.ts'
import { requireProgram } from '../support/programs.ts'
import { temporaryFolder } from '../support/project.ts'

function setUp(isKnown = (_: { name: string }) => false) {
  const cwd = temporaryFolder()
  let dispose = async () => {}
  const onDispose = given => {
    dispose = given
  }
  const { processes } = plugin.setup({ secrets: { isKnown }, onDispose }, {})
  onTestFinished(() => dispose())
  const bash = (script: string, more = {}) =>
    processes.start({ argv: ['bash', '--norc', '-c', script], cwd, policy: 'host', ...more })
  return { processes, cwd, bash, dispose }
}

test('a process gets its input, and gives its output and exit', async () => {
  const running = await setUp().bash('cat; echo oops >&2; exit 4', { stdin: 'pipe' })
  running.stdin.end('hello')
  const results = await Promise.all([text(running.stdout), text(running.stderr), running.exited])
  expect(results).toEqual(['hello', 'oops\n', { code: 4, signal: null }])
})

test('a reopenable stdout is never shared with a child that an earlier process left behind', async () => {
  const { bash } = setUp()
  const printsWhenAsked = 'while :; do if [ -e asked ]; then (echo old); rm asked; fi; sleep 0.01; done &'
  const ask = 'touch asked; while [ -e asked ]; do sleep 0.01; done'
  const chatty = await bash(printsWhenAsked, { reopenableStdout: true })
  chatty.stdout.resume()
  await chatty.exited
  for (const word of ['one', 'two']) {
    const running = await bash(`${ask}; echo ${word} > /dev/stdout`, { reopenableStdout: true })
    expect(await text(running.stdout)).toBe(`${word}\n`)
  }
})

test('a start that fails names the cause', async () => {
  const { processes, cwd, bash, dispose } = setUp()
  await expect(processes.start({ argv: ['./absent'], cwd, policy: 'host' })).rejects.toThrow('it was not found')
  await expect(bash(':', { cwd: `${cwd}/gone`, reopenableStdout: true })).rejects.toThrow('/gone does not exist')
  await expect(bash(' '.repeat(3e6))).rejects.toThrow('too long')
  await expect(bash(':', { signal: AbortSignal.abort(new Error('Stopped.')) })).rejects.toThrow('Stopped.')
  await expect(bash(':', { session: { closed: true } })).rejects.toThrow('has closed')
  await dispose()
  await expect(bash(':')).rejects.toThrow('is stopping')
})

test('children inherit the environment without secrets, as the hook shapes it', async () => {
  const { processes, bash } = setUp(({ name }) => name === 'HOME')
  processes.hooks.environment.tap('test', env => ({ ...env, SAW_HOME: String('HOME' in env) }))
  expect(await text((await bash('printenv SAW_HOME HOME')).stdout)).toBe('false\n')
})

test('a launcher gets only the sandbox requests of sessions that it confines', async () => {
  const { processes, bash } = setUp()
  const session = { subscribe() {} }
  const undo = processes.addLauncher({
    confines: async candidate => candidate === session,
    start: request => processes.start({ ...request, policy: 'host', env: { ...request.env, BOXED: 'yes' } }),
  })
  const boxed = async more => text((await bash('printf %s "$BOXED"', more)).stdout)
  expect(await boxed({ policy: 'sandbox', session })).toBe('yes')
  expect(await boxed({ policy: 'host', session })).toBe('')
  expect(await boxed({ policy: 'sandbox' })).toBe('')
  expect([await processes.isSandboxed(session), await processes.isSandboxed()]).toEqual([true, false])
  undo()
  expect(await processes.isSandboxed(session)).toBe(false)
})

test('what an exited process left behind ends by its signal, its session or a kill, alone', async context => {
  requireProgram(context, 'perl')
  async function endBy(how) {
    const { bash, cwd, dispose } = setUp()
    const other = temporaryFolder()
    await bash('echo $$ >> pids; exec sleep 300', { cwd: other })
    const controller = new AbortController()
    const listeners = []
    const session = { subscribe: listener => listeners.push(listener) }
    const running = await bash(STRAYS, { signal: controller.signal, session })
    await running.exited
    const [strays, bystanders] = [await recordedPids(cwd, 5), await recordedPids(other, 1)]
    expect(strays.filter(isAlive)).toEqual(strays)

    if (how === 'signal') controller.abort()
    if (how === 'session') for (const listener of listeners) listener({ type: 'closed', data: {} })
    if (how === 'kill') await running.kill()
    await allEnd(strays)
    expect(bystanders.filter(isAlive)).toEqual(bystanders)
    await dispose()
    expect(bystanders.filter(isAlive)).toEqual([])
  }
  await Promise.all(['signal', 'session', 'kill'].map(endBy))
})

test("members are found in macOS's process listing by group, mark and descent", () => {
  const table = parsePs(
    [
      '    1     0     1 Ss   /sbin/launchd',
      '  200     1   100 S    sleep 300',
      '  201     1   201 Ss   node server.js PATH=/bin MARK=7 TERM=dumb',
      '  202   201   202 S+   worker',
      '  203   201   201 Z    (gone)',
      '  300     1   300 S    node other.js MARK=70 NOT_MARK=7',
    ].join('\n'),
  )
  const members = membersOf(table, { groups: [100], variable: 'MARK', values: new Set(['7']) }, new Set())
  expect([...members]).toEqual([200, 201, 202])
})
