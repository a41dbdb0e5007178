import { expect, test } from 'vitest'
import shell from '../../plugins/shell/index.ts'
import { DISTANT_SECONDS, endsWhenDue } from '../support/deadline.ts'
import { isAlive, recordedPids } from '../support/pids.ts'
import { requireProgram } from '../support/programs.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'

const bash = (command: string, more = {}) => calls('bash', { command, ...more })
const job = (action: string, more = {}) => calls('job', { action, ...more })

/** Prints each action as policy sees it. The log leaves its `env` out. */
const SPY = `export default {
  needs: ['tools'],
  setup: ({ tools }) => tools.hooks.guard.tap('spy', call => console.error('action', JSON.stringify(call.action))),
}`

async function runAll(here, steps, args = [], options = {}) {
  const script = [...steps.map(step => (typeof step === 'string' ? bash(step) : step)), says('Done.')]
  const run = await here.turn(script, args, options)
  expect(run.code, run.stderr).toBe(0)
  const logged = (type: string) =>
    here
      .events(run.result.sessionId)
      .filter(event => event.type === type)
      .map(event => event.data)
  const actions = [...run.stderr.matchAll(/^action (.*)$/gm)].map(([, json]) => JSON.parse(json))
  return { run, actions, outputs: run.toolResults.map(result => result.output.trimEnd()), logged }
}

test('output keeps its order, and a failure gives its exit code', async () => {
  const here = project({ '../user/.bashrc': 'echo from-rc' })
  const { run, outputs, logged } = await runAll(here, [
    'echo 1; echo 2 >&2; echo 3 > /dev/stdout; echo 4 > /dev/stderr; printf 五; exit 3',
    'true',
    '\nno-such-program',
    'kill -9 $$',
    'set -ex; false; echo unreachable',
    `wc -c <<'EOF'\n${'x'.repeat(300_000)}\nEOF`,
    'echo a\0b',
    'env',
  ])
  expect(outputs.slice(0, 7)).toEqual([
    '1\n2\n3\n4\n五\n[exit code 3]',
    '(no output)',
    expect.stringMatching(/^bash: line \d: no-such-program: command not found\n\[exit code 127\]$/),
    '[killed by SIGKILL, exit code 137]',
    '++ false\n[exit code 1]',
    expect.stringMatching(/^ *300001$/),
    expect.stringContaining('NUL character'),
  ])
  expect(outputs[7]).not.toMatch(new RegExp(`DEEPSEEK_API_KEY|${API_KEY}|__dscode`))
  expect(logged('tool.result')[0]).toMatchObject({ ok: false, details: { exitCode: 3 } })
  expect(logged('tool.result')[1]).toMatchObject({ ok: true, details: { exitCode: 0 } })
  const schemas = run.model.requests[0].tools.filter(tool => ['bash', 'job'].includes(tool.function.name))
  expect(schemas).toHaveLength(2)
  expect(JSON.stringify(schemas).length).toBeLessThan(1300)
})

test('the directory and exports persist, however a command ends', async () => {
  const here = project({ "it's 中/keep": '' })
  const show = 'echo "$PWD|$A|$B|$C|$D|$E|$LANG|$PLAIN"'
  const steps = [
    `cd it*; export A=$'one\\n"two"'; PLAIN=1; unset LANG; exit 3`,
    'export B=b\nif then',
    'export C=c; exec true',
    `trap 'echo bye' EXIT; export D=d UID; (cd /; export A=lost; exec true)`,
    'export E=e; exec 3>file >&3 2>&3; echo hidden',
    bash('cd /; export A=job', { background: true }),
    job('read', { id: 1, wait: 30 }),
    show,
    'export PATH=/nowhere; cd -',
    'echo "$PATH"; cd - >/dev/null',
  ]
  const { outputs, actions } = await runAll(here, steps, here.plugin('spy', SPY))
  expect(outputs.slice(7)).toEqual([`${here.cwd}/it's 中|one\n"two"|b|c|d|e||`, here.cwd, '/nowhere'])
  expect(here.read("it's 中/file")).toBe('hidden\n')
  expect(actions.at(-1)).toMatchObject({
    effect: 'execute',
    cwd: here.cwd,
    env: { PATH: '/nowhere', LANG: '', B: 'b' },
  })
})

test('a vanished directory falls back to the root, and a resumed model hears that its shell is new', async () => {
  const here = project()
  const steps = ['mkdir sub; cd sub; rmdir ../sub', 'pwd', 'pwd; cd ..']
  const { run, outputs, logged } = await runAll(here, steps, ['--permission', 'danger-full-access'])
  expect(outputs.slice(1)).toEqual([
    `[${here.cwd}/sub no longer exists, so this ran in ${here.cwd}.]\n${here.cwd}`,
    here.cwd,
  ])
  expect(logged('tool.call')[1].action.cwd).toBe(here.cwd)
  const resumed = await runAll(here, ['pwd'], ['--sandbox', 'external', '--resume', run.result.sessionId])
  expect(resumed.outputs).toEqual([here.cwd])
  expect(JSON.stringify(resumed.run.model.requests[0].messages)).toContain('The shell has restarted')
})

const LAUNCHER = `export default {
  needs: ['processes'],
  setup({ processes }) {
    processes.addLauncher({
      confines: async () => true,
      start: request => processes.start({ ...request, policy: 'host', env: { ...request.env, BOXED: 'yes' } }),
    })
  },
}`

test('an escalated command leaves the launcher, keeps the directory, and neither sees nor changes exports', async () => {
  const here = project({ 'sub/keep': '' })
  const show = 'echo "$PWD|$A|$BOXED"'
  const escalated = bash(`${show}; export A=2; cd /`, { escalate: true, reason: 'It needs the host.' })
  const steps = ['cd sub; export A=1', escalated, show, 'rm -r ../sub', 'pwd']
  const { outputs, actions } = await runAll(here, steps, [...here.plugin('box', LAUNCHER), ...here.plugin('spy', SPY)])
  expect(outputs.slice(1, 3)).toEqual([`${here.cwd}/sub||`, `${here.cwd}/sub|1|yes`])
  expect(outputs[4]).toBe(`[${here.cwd}/sub no longer exists, so this ran in ${here.cwd}.]\n${here.cwd}`)
  const [, outside, inside] = actions
  expect([outside.sandboxed, outside.env, outside.reason]).toEqual([false, undefined, 'It needs the host.'])
  expect([inside.sandboxed, inside.env]).toEqual([true, { A: '1' }])
})

test('no background child, editor, pager or prompt holds a call open, and the child goes on running', async context => {
  requireProgram(context, 'perl')
  requireProgram(context, 'git')
  const here = project()
  here.git('init')
  here.git('commit', '--allow-empty', '-m', 'First')
  const steps = [
    'sleep 300 & echo up',
    `perl -MPOSIX -e 'setsid; sleep 300' & echo up`,
    '(until [ -e go ]; do echo tick; sleep 0.01; done; seq 200000 && touch printed) & echo up',
    'touch go; until [ -e printed ]; do sleep 0.01; done; echo alive',
    'git -c user.name=T -c user.email=t@example.com commit --allow-empty',
    'git -p log --format=%s',
    'read -r',
  ]
  const { outputs } = await runAll(here, steps, [], { env: { EDITOR: 'vi', GIT_EDITOR: 'vi', GIT_PAGER: 'sleep 300' } })
  expect(outputs.slice(0, 4)).toEqual(['up', 'up', expect.stringContaining('up'), 'alive'])
  expect(outputs.slice(4)).toEqual([expect.stringContaining('empty commit message'), 'First', '[exit code 1]'])
})

test('a timeout ends only its own command, and has a default and a limit', async () => {
  const here = project()
  const steps = [
    bash('sleep 300 & echo $! > earlier', { timeout: 1e12 }),
    'sleep 300 & echo $! >> pids; echo begun; touch due; wait',
    bash('ps -o stat= -p "$(cat earlier)"; ps -o stat= -p "$(cat pids)" | grep -v Z', { timeout: 30 }),
  ]
  const limit = here.patch([{ id: 'shell', config: { timeoutSeconds: DISTANT_SECONDS } }])
  const { outputs, logged } = await runAll(here, steps, [...limit, ...endsWhenDue(here)])
  expect(outputs[1]).toMatch(new RegExp(`^begun\\n\\[timed out after ${DISTANT_SECONDS} s`))
  expect(outputs[2]).toMatch(/^ *S\S* *\n\[exit code 1\]$/)
  expect(logged('tool.result')[1]).toMatchObject({ ok: false, details: { exitCode: 124 } })
  expect(() => shell.config.parse({ timeoutSeconds: 1801 })).toThrow('1800')
})

test('jobs can be started, read, listed and stopped', async () => {
  const here = project()
  const recorded = recordedPids(here.cwd, 1)
  const stopOnceStarted = () => recorded.then(() => job('stop', { id: 2 }))
  const checkStopped = async () => job('read', { id: (await recorded).some(isAlive) ? 2 : 9 })
  const { outputs } = await runAll(
    here,
    [
      bash('seq 500000; exit 2', { background: true }),
      bash('echo ready; echo $$ >> pids; sleep 300', { background: true }),
      job('read', { id: 1, wait: 30 }),
      job('read', { id: 1 }),
      job('list'),
      stopOnceStarted,
      checkStopped,
    ],
    ['--sandbox', 'external'],
  )
  expect(outputs[0]).toContain('Started job 1.')
  expect(outputs[2]).toMatch(/^\[\d+ earlier characters were dropped.*\n500000\n\[job 1: exit code 2\]/s)
  expect(outputs.slice(3)).toEqual([
    '(no new output)\n[job 1: exit code 2]',
    '1 (exit code 2): seq 500000; exit 2\n2 (running): echo ready; echo $$ >> pids; sleep 300',
    expect.stringMatching(/^ready\n.*\[job 2: killed by SIGTERM, exit code 143\]$/s),
    expect.stringContaining('There is no job 9.'),
  ])
})

test('700 MB of output keeps memory flat, and the model gets its head and tail', async () => {
  const here = project()
  const peak = `export default { setup: ({ onDispose }) => onDispose(() => console.error('peak', process.resourceUsage().maxRSS)) }`
  const command = 'echo first; yes 0123456789012345678901234567890123456789 | head -c 700000000; echo; echo last'
  const { run, outputs } = await runAll(here, [command], here.plugin('peak', peak))
  expect(outputs[0]).toMatch(/^first\n.*\nlast\b/s)
  expect(outputs[0].length).toBeLessThan(100_000)
  expect(Number(/peak (\d+)/.exec(run.stderr)[1]) / 1024).toBeLessThan(250)
})
