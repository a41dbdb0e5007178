import { spawnSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { serve } from '../support/loopback.ts'
import { calls, project } from '../support/project.ts'
import { bash, IS_LINGERING, LINGER, repository, requireSandbox, unattended } from './support.ts'

const localServer = (text: string) => serve((_request, response) => response.end(text))

test('a server started in one call answers the next, and only granted ports of the machine do', async context => {
  requireSandbox(context)
  const [byFlag, byConfig, closed] = await Promise.all(['flag', 'config', 'closed'].map(localServer))
  const here = project({ 'server.js': `require('http').createServer((_, r) => r.end('inside')).listen(8123)` })
  const steps = [
    bash('node server.js', { background: true }),
    'until curl -s localhost:8123; do sleep 0.02; done',
    `curl -s localhost:${byFlag} 127.0.0.1:${byConfig}`,
    `curl -sS 127.0.0.1:${closed}`,
    'curl -sS http://registry.test/',
    calls('job', { action: 'stop', id: 1 }),
    'curl -s localhost:8123',
  ]
  const args = ['--allow-port', `${byFlag}`, ...here.patch([{ id: 'sandbox', config: { allowPorts: [byConfig] } }])]
  const { outputs, notices } = await unattended(here, steps, args)
  expect(outputs.slice(1, 3)).toEqual([expect.stringMatching(/^inside/), 'flagconfig'])
  expect(outputs[3]).toContain(`--allow-port ${closed} opens it`)
  expect(outputs[4]).toContain('[sandbox: The connection to registry.test was refused. --allow-host registry.test')
  expect(notices).toContain('--allow-host registry.test')
  expect(outputs[6]).toBe('[exit code 7]')
})

test('an escalated command asks, and runs outside in the same directory without the exports', async context => {
  requireSandbox(context)
  const here = project({ 'sub/keep': '', '../user/note': 'outside' })
  const steps = [
    'cd sub; export A=1',
    bash('echo "$PWD|$A|$HTTPS_PROXY"; cat ~/note', { escalate: true, reason: 'Why.' }),
  ]
  const refused = await unattended(here, steps)
  expect(refused.outputs[1]).toMatch(/^Denied/)
  const asked = here.events(refused.run.result.sessionId).find(event => event.type === 'approval.asked')
  expect(asked.data.action.reason).toBe('Why.')
  expect((await unattended(here, steps, ['--approve-all'])).outputs[1]).toBe(`${here.cwd}/sub||\noutside`)
})

const TIGHTEN = `export default {
  needs: ['tools', 'agent'],
  setup({ tools, agent }) {
    tools.add({ name: 'tighten', description: 'Tighten.', parameters: { type: 'object' }, effect: 'session',
      run: (_, { session }) => agent.configure({ session, changes: { permission: 'read-only' }, actor: 'user' }) })
  },
}`

/** A sleep of a length that tells it from every other on the machine. */
function sleeper() {
  const command = `sleep 300.${randomInt(1e9)}`
  const count = () =>
    spawnSync('ps', ['-eo', 'args='], { encoding: 'utf8' })
      .stdout.split('\n')
      .filter(line => line === command).length
  return { command, count }
}

test('a timeout ends one command, a dead supervisor is replaced, and tightening ends the sandbox', async context => {
  requireSandbox(context)
  const here = project()
  const { command, count } = sleeper()
  const steps = [
    LINGER,
    bash('(trap "" TERM; setsid tail -f /dev/null) & wait', { timeout: 0.5 }),
    `ps -eo comm | grep -x tail; ${IS_LINGERING}`,
    'kill -9 $PPID; sleep 300',
    `echo again; ${command} &`,
    async () => {
      await expect.poll(count).toBe(1)
      return calls('tighten', {})
    },
    async () => {
      await expect.poll(count).toBe(0)
      return bash('ls')
    },
  ]
  const { outputs, notices } = await unattended(here, steps, here.plugin('tighten', TIGHTEN))
  expect(outputs[1]).toContain('timed out')
  expect(outputs.slice(2, 5)).toEqual(['alive', '[killed by SIGKILL, exit code 137]', 'again'])
  expect(notices).toContain('permissions were tightened')
})

test('leaving full access ends the processes that ran under it', async () => {
  const here = project()
  const { command, count } = sleeper()
  const once = (expected: number, step) => async () => {
    await expect.poll(count).toBe(expected)
    return step
  }
  const steps = [`${command} &`, once(1, calls('tighten', {})), once(0, calls('glob', { pattern: '*' }))]
  const { outputs } = await unattended(here, steps, ['--access', 'full-access', ...here.plugin('tighten', TIGHTEN)])
  expect(outputs).toHaveLength(3)
})

test.for(['SIGINT', 'SIGKILL'])('%s leaves no process, and the tree is clean throughout', async (signal, context) => {
  const here = repository(context)
  const { command, count } = sleeper()
  const script = [bash(`(trap '' TERM; setsid env -i ${command} &)`), bash(command)]
  const { child, finished } = await here.start(['exec', '--trust', 'Do the task.'], { script })
  await expect.poll(count).toBe(2)
  expect(here.git('status', '--porcelain', '--ignored')).toBe('')
  child.kill(signal)
  await finished
  await expect.poll(count).toBe(0)
  expect(readdirSync(here.cwd).sort()).toEqual(['.git', 'README.md'])
  await unattended(here, ['true'])
  expect(readdirSync(join(here.home, 'cache/sandbox'))).toEqual(['probed'])
})

const BACKEND = `export default {
  needs: ['sandbox'],
  setup({ sandbox }) {
    sandbox.addBackend({ name: 'plain', probe: async () => undefined, wrap: ({ argv }) => ({ argv, env: { BOX: 'plain' } }) })
  },
}`

test.runIf(process.platform === 'linux')(
  'a bubblewrap that cannot run is reported once, first, and nothing runs unasked',
  async () => {
    const here = project()
    const stub = here.write(
      '../bin/bwrap',
      `#!/bin/sh\necho x >> ${here.root}/probes\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n`,
    )
    chmodSync(stub, 0o755)
    const env = { PATH: `${here.root}/bin:${process.env.PATH}` }
    const steps = ['touch ran', calls('write', { path: 'written', content: 'x' }), 'pwd']
    const { run, outputs } = await unattended(here, steps, [], { env })
    const reports = run.notices.filter(text => text.startsWith('There is no sandbox'))
    expect(reports).toEqual([expect.stringMatching(/No permissions to create new namespace.*--sandbox external/)])
    const types = here.events(run.result.sessionId).map(event => event.type)
    expect(types.indexOf('notice')).toBeLessThan(types.indexOf('assistant'))
    expect([outputs[0], here.exists('ran'), here.exists('written')]).toEqual([
      expect.stringMatching(/^Denied/),
      false,
      true,
    ])
    expect(here.read('../probes')).toBe('x\n')

    const approved = await unattended(here, ['echo ran'], ['--approve-all'], { env })
    expect([approved.outputs, approved.notices]).toEqual([['ran'], expect.stringContaining('There is no sandbox')])
    const added = await unattended(here, ['echo $BOX'], here.plugin('backend', BACKEND), { env })
    expect([added.outputs, added.notices]).toEqual([['plain'], ''])
  },
)

const TALKER = `export default {
  needs: ['tools', 'processes'],
  setup({ tools, processes }) {
    tools.add({ name: 'talk', description: 'Talk.', parameters: { type: 'object' }, effect: 'session',
      async run(_, { session, cwd }) {
        const start = argv => processes.start({ argv, cwd, session, policy: 'sandbox', stdin: 'pipe' })
        await processes.start({ argv: ['sleep', '300'], cwd, session, policy: 'sandbox', isolated: true, env: { APART: 'yes' } })
        const cat = await start(['cat'])
        cat.stderr.resume()
        cat.stdin.write('first')
        const first = await new Promise(resolve => cat.stdout.once('readable', () => resolve(cat.stdout.read())))
        await new Promise(resolve => cat.stdin.end(Buffer.alloc(20e6), resolve))
        let bytes = 0
        for await (const chunk of cat.stdout) bytes += chunk.length
        return [first, bytes, (await cat.exited).code, await start(['absent']).catch(error => error.code)].join()
      } })
  },
}`

test('a plugin can converse with a sandboxed process, and loses nothing by reading late', async context => {
  requireSandbox(context)
  const here = project()
  const { outputs } = await unattended(
    here,
    [calls('talk', {}), 'cat /proc/*/environ | grep -ac APART='],
    here.plugin('talker', TALKER),
  )
  expect(outputs[0]).toBe('first,20000000,0,PROCESS_NOT_STARTED')
  expect(outputs[1]).toMatch(/^0\n/)
})
