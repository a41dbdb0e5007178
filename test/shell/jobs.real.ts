import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says } from '../support/project.ts'

const tty = (command: string, more = {}) => calls('bash', { command, background: true, tty: true, ...more })
const type = (input: string, id = 1) => calls('job', { action: 'write', id, input, wait: 30 })
const untilEnd = (id = 1) => calls('job', { action: 'read', id, wait: 60 })
const outputsOf = run => run.toolResults.map(({ output }) => output)
const unattended = (here, script, args = []) =>
  here.run(['exec', '--json', '--trust', ...args, 'Do the task.'], { script: [...script, says('Done.')] })

test('a Python REPL runs in the sandbox with no question, and each write returns its screen', async context => {
  requireProgram(context, 'python3')
  const here = project()
  const run = await unattended(here, [
    tty('python3 -q'),
    type('import os, time\n'),
    type('print("Working... ", end="", flush=True); time.sleep(1); print(os.isatty(0), 6 * 7, "五")\n'),
    type('print(*range(100), sep="\\n")\n'),
    type(`open("${here.userHome}/outside", "w")\n`),
    type('time.sleep(600)\n\x03'),
    type('open("made.txt", "w").write("inside")\n'),
    type('\x04'),
    type('1\n'),
  ])
  const [, , answer, long, outside, interrupted, , ended, late] = outputsOf(run)
  expect(answer).toMatch(/\nWorking... True 42 五\n>>>\n\[job 1: running]$/)
  expect(long).toContain(Array.from({ length: 100 }, (_, number) => number).join('\n'))
  expect(outside).toMatch(/Read-only file system|No such file/)
  expect(interrupted).toContain('KeyboardInterrupt')
  expect(ended).toMatch(/\[job 1: exit code 0]$/)
  expect(late).toBe('Job 1 has ended (exit code 0), so nothing was typed.')
  expect(here.read('made.txt')).toBe('inside')
  expect(here.events(run.result.sessionId).find(({ type }) => type === 'files.changed').data.paths).toEqual([
    'made.txt',
  ])
  expect(run.notices).toEqual([expect.stringContaining('is read-only in the sandbox')])
})

test('gdb stops at a breakpoint and prints a variable', async context => {
  requireProgram(context, 'gdb')
  const here = project({ 'a.c': 'int twice(int n) {\n  return 2 * n;\n}\nint main() { return twice(21) != 42; }\n' })
  execFileSync('g++', ['-g', '-o', 'a', 'a.c'], { cwd: here.cwd })
  const steps = ['', 'break twice\n', 'run\n', 'print n\n', 'quit\n', 'y\n'].map(keys => type(keys))
  const [, , , , printed, asked, ended] = outputsOf(await unattended(here, [tty('gdb -q -nx ./a'), ...steps]))
  expect(printed).toMatch(/Breakpoint 1, twice \(n=21\).*\$1 = 21\n\(gdb\)\n/s)
  expect(asked).toMatch(/Quit anyway\? \(y or n\)\n\[job 1: running]$/)
  expect(ended).toMatch(/\[job 1: exit code 0]$/)
})

test('a y/n prompt is answered where the shell is, and the last of a flood is not lost', async () => {
  const here = project({ 'sub/old.txt': 'x' })
  const run = await unattended(here, [
    calls('bash', { command: 'cd sub; export NAME=old.txt' }),
    calls('bash', { command: 'rm -i "$NAME"; exit 3', tty: true }),
    type('y\n'),
    tty('seq 100000'),
    untilEnd(2),
    calls('bash', { command: 'sleep 600', background: true }),
    type('y\n', 3),
    tty('sleep 600', { timeout: 0.5 }),
    untilEnd(4),
  ])
  const [, asked, answered, , flood, , refused, , timedOut] = outputsOf(run)
  expect(asked).toMatch(/rm: remove regular file 'old.txt'\?\n\[job 1: running]$/)
  expect(answered).toMatch(/\? y\n\[job 1: exit code 3]$/)
  expect(here.exists('sub/old.txt')).toBe(false)
  expect(flood).toMatch(/\n99999\n100000\n\[job 2: exit code 0]$/)
  expect(refused).toMatch(/^Job 3 has no terminal/)
  expect(timedOut).toContain('[job 4: timed out after 0.5 s]')
})

test('outside the sandbox, keys are judged like a command, in whatever pieces they come', async () => {
  const here = project()
  const rules = ['--allow', 'escalate(python3*)', '--allow', 'escalate(echo*)', '--allow', 'escalate(git*)']
  const run = await unattended(
    here,
    [
      tty('python3 -q', { escalate: true }),
      type('echo\n'),
      type('touch unasked\n'),
      type('echo \x15touch hidden\n'),
      type('git pu'),
      type('sh\n'),
    ],
    [...rules, '--deny', 'bash(git push*)'],
  )
  const [, allowed, unlisted, edited, , joined] = outputsOf(run)
  expect(allowed).toContain("name 'echo' is not defined")
  expect(unlisted).toMatch(/^Denied: `touch unasked` would run outside the sandbox/)
  expect(edited).toMatch(/^Denied: .*control keys/)
  expect(joined).toMatch(/^Denied: The user's deny rule bash\(git push\*\)/)
  expect([here.exists('unasked'), here.exists('hidden')]).toEqual([false, false])
})

test('in the sandbox, deny rules still hold, and under ask each line asks', async () => {
  const denied = await unattended(project(), [tty('python3 -q'), type('git push\n')], ['--deny', 'bash(git push*)'])
  expect(outputsOf(denied)[1]).toMatch(/^Denied: The user's deny rule/)
  const asking = ['--permission', 'ask', '--allow', 'bash(cat)']
  expect(outputsOf(await unattended(project(), [tty('cat'), type('x\n')], asking))[1]).toMatch(/^Denied: Typing/)
})

test('without the terminals row, neither tty nor write is offered', async () => {
  const here = project()
  const run = await unattended(here, [tty('cat')], here.patch([{ id: 'terminals', disabled: true }]))
  const offered = run.model.requests[0].tools.filter(tool => ['bash', 'job'].includes(tool.function.name))
  expect(JSON.stringify(offered)).not.toMatch(/tty|write/)
  expect(outputsOf(run)[0]).toBe('tty: there is no terminal here, so nothing ran.')
})

test('the model and the user hear once that a job has ended, also when the session ended it', async () => {
  const here = project()
  const run = await unattended(here, [
    calls('bash', { command: 'until [ -e go ]; do sleep 0.02; done; exit 1', background: true }),
    calls('bash', { command: 'sleep 600', background: true }),
    calls('bash', { command: 'touch go; sleep 1', background: true }),
    untilEnd(3),
  ])
  const failed = 'Job 1 (until [ -e go ]; do sleep 0.02; done; exit 1) has ended: exit code 1.'
  expect(run.notices).toEqual([failed, 'Job 2 (sleep 600) was still running, and ends with the session.'])
  expect(run.model.requests.at(-1).messages.at(-1).content).toBe(`[${failed} The job tool reads its output.]`)

  const script = [calls('bash', { command: 'true', background: true })]
  const resumed = await unattended(here, script, ['--resume', run.result.sessionId])
  expect(JSON.stringify(resumed.model.requests[0].messages)).toContain('Job 2 (sleep 600) ended when the session was')
  expect(outputsOf(resumed)[0]).toMatch(/^Started job 4\./)
})
