import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readdirSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findPeer } from '../../scripts/peers.ts'
import { leakedCall, PATIENCE, startBridge } from '../bridge/support.ts'
import { requireProgram } from '../support/programs.ts'
import { API_KEY, BIN, calls, project, says, startModel } from '../support/project.ts'
import { openTerminal } from '../support/terminal.ts'

const SLOW = 120_000
const STORED_KEY = 'sk-stored-0123456789abcdef'
const patch = file => `*** Begin Patch\n*** Add File: ${file}\n+patched\n*** End Patch\n`
const lastText = request => request.messages.at(-1).content

function projectWithCodex(context) {
  const command = findPeer('codex')
  // No program has this name, so the test is skipped, or fails in CI, with these words.
  if (!command) requireProgram(context, 'codex (npx tsx scripts/peers.ts codex)')
  const place = project()
  // Codex sets up its sandbox only if its home is outside the temporary folder.
  place.env.TMPDIR = `${place.root}/tmp`
  mkdirSync(place.env.TMPDIR)
  place.write(`${place.home}/config.yml`, JSON.stringify([{ id: 'sidecar', config: { command } }]))
  return place
}

test(
  'Codex runs a command, a patch and a leaked call with no key in reach, and resumes',
  async context => {
    const place = projectWithCodex(context)
    place.write(`${place.home}/credentials-other`, STORED_KEY)
    const paths = []
    const script = [
      {
        reasoning: 'PRIVATE',
        ...calls('exec_command', { cmd: `env; cat ${place.home}/credentials*; echo ran >shell.txt` }),
      },
      calls('apply_patch', { input: patch('patched.txt') }),
      says(leakedCall('exec_command', 'cmd', 'echo leaked > leaked.txt')),
      says('All \x1b[31mdone.'),
    ]
    const named = ['sidecar', '--cd', place.cwd, '--task-id', 'work']
    const flags = ['--trust', '--profile', 'ds-sidecar-flash', '--effort', 'max', '--pass-env', 'PASSED']
    const env = { PASSED: 'yes', WITHHELD: 'no' }
    const first = await place.run([...named, ...flags, 'Do it'], { script, env, cwd: place.userHome })
    expect(first).toMatchObject({ code: 0, stderr: '' })
    expect(first.stdout).toMatch(
      /deepseek\/deepseek-flash\neffort: +max\nprofile: ds-sidecar-flash\n.*\n\nAll done\.\n$/s,
    )
    expect(['shell', 'patched', 'leaked'].map(name => place.read(`${name}.txt`))).toEqual([
      'ran\n',
      'patched\n',
      'leaked\n',
    ])
    const { requests, rejections } = first.model
    expect(rejections).toEqual([])
    // Nobody can answer a question, and the skills that come with Codex are for OpenAI's own services.
    expect(JSON.stringify(requests[0])).not.toMatch(/request_user_input|imagegen/)
    expect(lastText(requests[1])).toContain('PASSED=yes')
    const token = place.read(`${place.home}/credentials-bridge`).trim()
    for (const secret of [API_KEY, STORED_KEY, token, 'WITHHELD'])
      expect(JSON.stringify(requests)).not.toContain(secret)
    expect(readdirSync(place.userHome)).toEqual([])

    const again = await place.run([...named, 'Do it'])
    expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('Add --resume') })

    const resumed = await place.run([...named, '--resume', '--json', '-'], {
      stdin: 'And now?',
      script: ({ path }) => paths.push(path) && says('Still done.'),
    })
    expect(JSON.parse(resumed.stdout)).toMatchObject({ state: 'idle', answer: 'Still done.', effort: 'max' })
    const [request] = resumed.model.requests
    expect(request).toMatchObject({ model: 'deepseek-flash', reasoning_effort: 'max', tools: requests[0].tools })
    expect(request.messages.slice(0, requests[3].messages.length)).toEqual(requests[3].messages)
    expect(request.messages.find(message => message.tool_calls).reasoning_content).toBe('PRIVATE')
    expect([lastText(request), ...paths]).toEqual(['And now?', '/chat/completions'])
  },
  SLOW,
)

test(
  'an untrusted folder is read-only, a running bridge is used, and a running task is not resumed',
  async context => {
    const place = projectWithCodex(context)
    const exchanges = []
    const replies = [
      calls('exec_command', { cmd: 'echo no > shell.txt' }),
      calls('apply_patch', { input: patch('p.txt') }),
    ]
    const bridge = await startBridge(place, exchange => replies[exchanges.push(exchange) - 1] ?? { end: 'stall' })
    const named = ['sidecar', '--task-id', 'look']
    const running = await place.start([...named, '--profile', 'ds-sidecar-beta', 'Look'], {
      env: { DEEPSEEK_API_KEY: undefined },
    })
    await vi.waitFor(() => expect(exchanges, running.output.stderr).toHaveLength(3), PATIENCE)
    expect(running.output.stdout).toContain('read-only')
    expect(readdirSync(place.cwd)).toEqual([])
    expect(exchanges[0].path).toBe('/beta/chat/completions')
    expect(exchanges[0].request.model).toBe('deepseek-v4-pro')
    expect(exchanges[0].request.tools[0].function.strict).toBe(true)

    const refused = await place.run([...named, '--resume', 'More'])
    expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining('is running') })

    const watching = await place.start([...named, '--attach'])
    await vi.waitFor(() => expect(watching.output.stdout).toContain('> Look'), PATIENCE)
    const cancelled = once(exchanges[2].response, 'close')
    running.child.kill('SIGKILL')
    await cancelled
    expect((await watching.finished).stdout).toContain('was interrupted')
    expect((await place.run(['sidecar', '--status'])).stdout).toMatch(/^look +interrupted +ds-sidecar-beta/)
    expect(bridge.model.requests).toHaveLength(3)
  },
  SLOW,
)

test(
  'the monitor shows the route and the work, takes a follow-up, and tells why a turn failed',
  async context => {
    const place = projectWithCodex(context)
    requireProgram(context, 'python3')
    const refusal = { error: { status: 401, message: 'Bad key' } }
    const model = await startModel([calls('exec_command', { cmd: 'expr 6 \\* 7' }), says('First answer.'), refusal])
    const env = { ...place.env, DEEPSEEK_BASE_URL: model.url }
    const terminal = openTerminal([process.execPath, BIN, 'sidecar', 'Count'], { cwd: place.cwd, env, columns: 200 })
    onTestFinished(terminal.hangUp)
    await terminal.shows(/profile: ds-sidecar-local.*\$ .*expr.*\n {2}42\nFirst answer\..*deepseek >/s)
    expect(terminal.text()).not.toMatch(/^! /m)
    terminal.type('Once more\rin two lines\r')
    await terminal.shows(/did not finish.*did not accept the API key.*deepseek >/s)
    expect(model.requests.slice(2).map(lastText)).toEqual(['Once more\nin two lines'])
    terminal.type('/exit\r')
    await terminal.shows('Return to it with')

    const answering = { ...env, DEEPSEEK_BASE_URL: (await startModel([says('Only this.')])).url }
    const plain = openTerminal([process.execPath, BIN, 'sidecar', '--no-monitor', 'Go'], {
      cwd: place.cwd,
      env: answering,
    })
    onTestFinished(plain.hangUp)
    await plain.shows(/profile: ds-sidecar-local.*Only this\./s)
    await plain.exited
    expect(plain.text()).not.toContain('deepseek >')
  },
  SLOW,
)

test(
  'Codex accepts what --configure writes',
  async context => {
    const place = projectWithCodex(context)
    const { stdout, stderr } = await place.run(['sidecar', '--configure', '--json'])
    expect(stderr).toBe('')
    expect(JSON.parse(stdout).files.filter(place.exists)).toHaveLength(4)
    expect(readdirSync(place.userHome)).toEqual([])
  },
  SLOW,
)

test('a Codex that is missing or hangs, and a key under another name, each get a clear error', async () => {
  const place = project()
  const hangs = JSON.stringify([process.execPath, '-e', 'setInterval(() => {}, 1000)', '--'])
  for (const [args, code, words] of [
    [['--set', 'sidecar.command=["no-such-codex"]', '--task-id', 'lost', 'Go'], 1, 'npm install -g @openai/codex'],
    [['--task-id', 'lost', '--resume'], 1, 'Give the task again'],
    [['--set', `sidecar.command=${hangs}`, '--timeout', '0.2', 'Go'], 3, 'raise --timeout'],
    [['--pass-env', 'COPY', 'Go'], 1, "holds a provider's key"],
    [['--resume', 'work'], 1, 'takes no value'],
  ]) {
    const result = await place.run(['sidecar', ...args], { env: { COPY: API_KEY } })
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(words) })
  }
})

test("the installed skill's script runs the sidecar, and an edited skill is kept", async () => {
  const place = project()
  const folder = `${place.userHome}/.codex/skills/deepseek-codex-subagent`
  place.write(`${folder}/SKILL.md`, 'Mine')
  await place.run(['sidecar', '--install-skill'])
  expect(place.read(`${folder}/SKILL.md`)).toMatch(/^---\nname: deepseek-codex-subagent\n/)
  expect(place.read(`${folder}/SKILL.md.previous`)).toBe('Mine')
  const script = flag =>
    String(execFileSync(`${folder}/scripts/codex-deepseek-subagent`, [flag], { cwd: place.cwd, env: place.env }))
  expect(script('--status')).toBe('This project has no tasks.\n')
  expect(script('--help')).toMatch(/--cd,.*The folder to work in/)
})
