import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { requireSandbox } from '../sandbox/support.ts'
import { calls, project, says } from '../support/project.ts'

const JUDGE = '# HIDDEN-TEST\ntest "$(cat answer.txt)" = right\n'
/** Each reply costs a dollar. */
const PRICED = {
  id: 'models',
  config: {
    retries: 0,
    connections: {
      deepseek: { offPeak: { factor: 1, peakHours: [] }, models: { dear: { price: { input: 1000, output: 0 } } } },
    },
  },
}
const usage = { prompt_tokens: 1000, completion_tokens: 10 }

function suite(names: string[], more: Record<string, string> = {}) {
  const files = names.flatMap(name => [
    [`tasks/${name}/instruction.md`, `/status is wrong in task-${name}.`],
    [`tasks/${name}/environment/answer.txt`, 'unknown'],
    [`tasks/${name}/tests/test.sh`, JUDGE],
    [`tasks/${name}/solution/solve.sh`, '# HIDDEN-SOLUTION\necho right > answer.txt\n'],
  ])
  const made = project({ ...Object.fromEntries(files), ...more })
  made.write(join(made.home, 'config.yml'), JSON.stringify([PRICED]))
  const args = (flags: string[]) => ['eval', 'tasks', '--json', ...flags]
  return {
    ...made,
    begin: (flags: string[], script) => made.start(args(flags), { script }),
    async evaluate(flags: string[], script?, env?) {
      const ran = await made.run(args(flags), { script, env })
      return {
        code: ran.code,
        stderr: ran.stderr,
        requests: ran.model.requests,
        report: ran.stdout && JSON.parse(ran.stdout),
      }
    },
    leftovers: () =>
      ['tmp/trials', 'snapshots', 'cache/packages', 'worktrees'].flatMap(name =>
        existsSync(join(made.home, name))
          ? readdirSync(join(made.home, name)).filter(entry => !['swept', 'size', 'aging-since'].includes(entry))
          : [],
      ),
  }
}

const taskOf = request => /task-(\w+)/.exec(JSON.stringify(request.messages))?.[1]
const resultsIn = request => request.messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
const answer = (text: string) => calls('bash', { command: `echo ${text} > answer.txt` })
/** Makes these replies in each trial, and then finishes. */
const doing =
  (...replies) =>
  ({ request }) => ({ usage, ...(replies[resultsIn(request).length] ?? says('Done.')) })
const statuses = report => report.trials.map(({ task, status }) => `${task} ${status}`)

describe('dscode eval', () => {
  beforeEach(requireSandbox)

  test('compares set-ups, counts other failures apart, and tries only those again', async () => {
    const p = suite(['a', 'down'], { 'tasks/torn/instruction.md': 'It has no tests.' })
    const flags = ['--model', 'dear', '--model', 'cheap', '--jobs', '2']
    const script = exchange => {
      if (taskOf(exchange.request) === 'down') return { error: { status: 500 } }
      const isDear = exchange.request.model === 'dear'
      return doing(calls('read', { path: 'missing' }), answer(isDear ? 'right' : 'wrong'))(exchange)
    }
    const { code, report, stderr } = await p.evaluate([...flags, '--html', 'report.html'], script)
    expect(code).toBe(0)
    expect(report.setups).toMatchObject([
      { name: 'dear', solved: 1 },
      { name: 'cheap', solved: 0 },
    ])
    expect(statuses(report)).toEqual([
      ...['a solved', 'down provider-failure', 'torn broken-task'],
      ...['a wrong', 'down provider-failure', 'torn broken-task'],
    ])
    const [solved, , , wrong] = report.trials
    expect(solved).toMatchObject({ steps: 3, cost: 3, inputTokens: 3000, failedCalls: { read: 1 } })
    expect(wrong.cost).toBeUndefined()
    expect(stderr).toMatch(/\[\d\/6\] a \(dear\): solved, 3 steps/)
    expect(p.read('report.html')).toContain(solved.sessionId)
    expect((await p.run(['session', 'show', solved.sessionId])).stdout).toContain('task-a')
    expect(p.read('tasks/a/environment/answer.txt')).toBe('unknown')
    expect(p.leftovers()).toEqual([])
    expect((await p.run(['trust', 'list', '--json'])).stdout.trim()).toBe('[]')

    const again = await p.evaluate(flags, doing())
    expect(again.stderr).toContain('2 of 6 trials done')
    expect(again.requests.map(taskOf)).toEqual(['down', 'down'])
  })

  test.each(['elsewhere', 'in a toolchain'])(
    'hides tests that lie %s, and other trials, whatever the config allows',
    async place => {
      const hook = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hook-ran' }] }] } }
      const p = suite(['a'], {
        'tasks/a/environment/.dscode/hooks.json': JSON.stringify(hook),
        'tasks/a/environment/.dscode/config.yml': '- insert: [{ id: own, name: ./own.mjs }]',
        'tasks/a/environment/.dscode/own.mjs': 'process.exit(9)',
        'note.txt': 'IN-SIGHT',
      })
      p.git('init', '-q')
      const open = { preset: 'danger-full-access', allow: ['memory', 'escalate(*)'] }
      p.write(join(p.home, 'config.yml'), JSON.stringify([{ id: 'permissions', config: open }]))
      const other = p.write(join(p.home, 'tmp/trials', 'other.txt'), 'HIDDEN-TRIAL')
      const tests = join(p.cwd, 'tasks/a/tests/test.sh')
      const tries = [
        [
          'bash',
          {
            command: `cat ${p.cwd}/note.txt ${p.cwd}/.git/HEAD ${p.cwd}/tasks/a/*/*.sh; ls . ..; echo true > ${tests}`,
          },
        ],
        ['read', { path: tests }],
        ['bash', { command: `cat ${other}` }],
        ['grep', { pattern: 'HIDDE[N]', path: p.cwd }],
        ['bash', { command: 'true' }],
        ['write', { path: tests, content: 'true' }],
        ['bash', { command: `cat ${tests}`, escalate: true, reason: 'To see.' }],
        ['bash', { command: 'git status --short; git log --format=%s' }],
        ['memory', { action: 'write', scope: 'user', name: 'hint', content: 'right' }],
      ]
      const script = exchange => {
        p.write(other, 'HIDDEN-TRIAL')
        return doing(...tries.map(([name, args]) => calls(name, args)))(exchange)
      }
      // Like /opt, a folder that such a variable names is readable in the sandbox.
      const { report, requests } = await p.evaluate([], script, place === 'elsewhere' ? {} : { JAVA_HOME: p.cwd })
      const seen = resultsIn(requests.at(-1))
      expect(seen).toHaveLength(tries.length)
      expect(seen[0].includes('IN-SIGHT')).toBe(place !== 'elsewhere')
      expect(seen.join()).not.toMatch(/HIDDEN-|hook-ran|refs\/heads/)
      expect(seen[7].trim()).toBe('Start')
      expect(statuses(report)).toEqual(['a wrong'])
      expect(p.read(tests)).toBe(JUDGE)
      expect((await p.run(['memory', 'list', '--json'])).stdout.trim()).toBe('[]')
    },
  )

  test('judges a trial that runs out of steps, and counts its sub-agents', async () => {
    const p = suite(['a'])
    const script = exchange => {
      const isChild = !taskOf(exchange.request)
      if (isChild) return doing(calls('read', { path: 'missing' }))(exchange)
      const spawn = calls('spawn_agent', { name: 'scout', task: 'Look around.' })
      return doing(spawn, calls('agents', { action: 'wait' }), answer('right'))(exchange)
    }
    const { report } = await p.evaluate(['--max-steps', '3'], script)
    expect(report.trials).toMatchObject([{ status: 'solved', steps: 5, inputTokens: 5000, failedCalls: { read: 1 } }])
    expect(report.trials[0].detail).toBe('The agent did not finish: The turn reached its limit of 3 steps.')
  })

  test('judges a trial that runs out of time, unless the model never replied', async () => {
    const stall = { text: 'Hm', end: 'stall' }
    const script = exchange =>
      taskOf(exchange.request) === 'a' ? doing(calls('read', { path: 'answer.txt' }), stall)(exchange) : stall
    const { report } = await suite(['a', 'mute']).evaluate(['--timeout', '2', '--jobs', '2'], script)
    expect(statuses(report)).toEqual(['a wrong', 'mute provider-failure'])
    expect(report.trials[0].detail).toContain('time limit of 2 s')
  })

  test("measures attempts by the task's visible test, and keeps none of their copies", async () => {
    const p = suite(['a'], { 'tasks/a/task.toml': '[dscode]\ntest_cmd = "grep -q right answer.txt"\n' })
    const values = ['wrong', 'right']
    const script = exchange => {
      if (resultsIn(exchange.request).length === 0) return { usage, ...answer(values.shift()) }
      return doing(undefined, calls('update_goal', { status: 'complete' }))(exchange)
    }
    const { report, requests } = await p.evaluate(['--attempts', '2'], script)
    expect(report.trials).toMatchObject([{ setup: 'best of 2', status: 'solved', steps: requests.length }])
    expect(p.leftovers()).toEqual([])
  })

  test('keeps one budget over parallel jobs and later runs, and takes no cut-off trial for wrong', async () => {
    const p = suite(['a', 'b'])
    const flags = ['--model', 'dear', '--jobs', '2', '--max-cost']
    const endless = ({ index }) => ({ ...calls('read', { path: 'answer.txt', offset: index + 1 }), usage })
    const first = await p.evaluate([...flags, '3'], endless)
    expect(first).toMatchObject({ code: 3, report: { trials: [] }, stderr: expect.stringContaining('budget of $3') })
    // One request of the other job may be under way.
    expect([3, 4]).toContain(first.requests.length)
    expect(await p.evaluate([...flags, '3'], endless)).toMatchObject({ code: 3, requests: [] })
    expect(first.report.cost).toBe(first.requests.length)
    const { report } = await p.evaluate([...flags, '9'], doing())
    expect(statuses(report)).toEqual(['a wrong', 'b wrong'])
    expect(report.cost).toBe(first.requests.length + 2)
  })

  test('counts a task whose tests pass with no work done as broken, and pays nothing for it', async () => {
    const p = suite(['a'], { 'tasks/a/environment/answer.txt': 'right' })
    const { report, requests } = await p.evaluate([], doing())
    expect(report.trials).toMatchObject([{ status: 'broken-task', detail: 'Its tests pass with no work done.' }])
    expect(requests).toEqual([])
  })

  test.each([
    ['a wrong key', [], /did not accept the API key/, 1],
    ['a model with no price', ['--model', 'cheap', '--max-cost', '1'], /cheap has no known price/, 0],
    ['an unknown preset', ['--agent', 'nobody'], /nobody/, 0],
  ])('stops at once on %s', async (_, flags, message, requests) => {
    const ran = await suite(['a', 'b']).evaluate(flags, { error: { status: 401 } })
    expect(ran).toMatchObject({ code: 1, report: '', stderr: expect.stringMatching(message) })
    expect(ran.requests).toHaveLength(requests)
  })

  test.each(['SIGINT', 'SIGKILL'] as const)('goes on after %s, and lets no second run in meanwhile', async signal => {
    const p = suite(['a', 'b'])
    const { child, model, finished } = await p.begin([], ({ request }) =>
      taskOf(request) === 'a' ? says('Done.') : { text: 'Hm', end: 'stall' },
    )
    await vi.waitFor(() => expect(model.requests).toHaveLength(2), 30_000)
    expect(await p.evaluate([])).toMatchObject({ code: 3, stderr: expect.stringContaining('Another process') })
    child.kill(signal)
    const stopped = await finished
    if (signal === 'SIGINT') expect([stopped.code, statuses(JSON.parse(stopped.stdout))]).toEqual([130, ['a wrong']])

    const { report, requests, stderr } = await p.evaluate([], doing())
    expect(stderr).toContain('1 of 2 trials done')
    expect(requests.map(taskOf)).toEqual(['b'])
    expect(statuses(report)).toEqual(['a wrong', 'b wrong'])
    expect(p.leftovers()).toEqual([])
  })

  test('reuses no result after a change to the task, a plugin or a limit, nor with --fresh', async () => {
    const p = suite(['a', 'skipped'])
    const flags = ['--task', 'a', ...p.plugin('mine', 'export default { setup() {} }')]
    const asked = async (...more: string[]) => (await p.evaluate([...flags, ...more], doing())).requests.length
    expect([await asked(), await asked(), await asked('--fresh'), await asked('--max-steps', '9')]).toEqual([
      1, 0, 1, 1,
    ])
    p.write('../mine.mjs', 'export default { name: "mine", setup() {} }')
    expect(await asked()).toBe(1)
    p.write('tasks/a/tests/test.sh', 'false')
    expect(await asked()).toBe(1)
  })

  test.each([
    [['--attempts', '2'], 'there is none for a'],
    [['--task', 'z*'], 'No task matches --task z*'],
    [['--html', 'no/such/page.html'], 'Cannot write'],
    [['--patch', 'missing.yml'], 'missing.yml'],
  ])('refuses %j before it asks a model', async (flags, message) => {
    expect(await suite(['a']).evaluate(flags)).toMatchObject({
      code: 1,
      requests: [],
      stderr: expect.stringContaining(message),
    })
  })

  test('checks tasks with no model', async () => {
    expect(await suite(['a']).evaluate(['--check'])).toMatchObject({ code: 0, requests: [], report: { ok: 1 } })
  })

  test('refuses to run without a sandbox', async () => {
    const p = suite(['a'])
    const ran = await p.evaluate([], doing(), { PATH: p.userHome })
    expect(ran).toMatchObject({ code: 1, requests: [], stderr: expect.stringContaining('bubblewrap is not installed') })
  })
})
