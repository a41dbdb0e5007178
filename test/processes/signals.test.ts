import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { allEnd, isAlive, recordedPids, STRAYS } from '../support/pids.ts'
import { requireProgram } from '../support/programs.ts'
import { BIN, calls, project, says, startModel } from '../support/project.ts'

/** These tests follow process ids, which mean nothing outside a sandbox. */
const ON_HOST = ['--sandbox', 'external']
const EXEC = ['exec', '--json', '--trust', '--approve-all', ...ON_HOST, 'Do the task.']
const LINGER = 'echo $$ >> pids; sleep 300'
const SCRIPT = [
  calls('bash', { command: STRAYS }),
  calls('bash', { command: LINGER, background: true }),
  calls('bash', { command: LINGER }),
]

const lastEnding = here => JSON.parse(here.query("SELECT data FROM events WHERE type = 'turn.end'").at(-1).data)

test('every signal ends every process, and all but SIGKILL save the session and give their exit code', async context => {
  requireProgram(context, 'perl')
  async function interrupt([signal, code]) {
    const here = project()
    const { child, finished } = await here.start(EXEC, { script: SCRIPT })
    const pids = await recordedPids(here.cwd, 7)
    child.kill(signal)
    const run = await finished
    expect([run.code, run.result.reason, lastEnding(here).reason], signal).toEqual([code, 'aborted', 'aborted'])
    expect(pids.filter(isAlive), signal).toEqual([])
  }
  async function kill() {
    const here = project()
    const { child } = await here.start(EXEC, { script: SCRIPT })
    const pids = await recordedPids(here.cwd, 7)
    expect(pids.filter(isAlive)).toEqual(pids)
    child.kill('SIGKILL')
    await allEnd(pids)
  }
  // Together, since each mostly waits out the grace of a child that ignores SIGTERM.
  await Promise.all([...Object.entries({ SIGINT: 130, SIGTERM: 143, SIGHUP: 129 }).map(interrupt), kill()])
})

test('processes live on between calls, and end with a run that completes', async context => {
  requireProgram(context, 'perl')
  const here = project()
  const recorded = recordedPids(here.cwd, 6)
  const countAlive = async () => says(String((await recorded).filter(isAlive).length))
  const run = await here.turn([...SCRIPT.slice(0, 2), countAlive], ON_HOST)
  expect([run.code, run.result.text]).toEqual([0, '6'])
  expect((await recorded).filter(isAlive)).toEqual([])
})

// Runs a command on a terminal of its own, closes the terminal when stdin ends, and prints the exit code.
const TERMINAL = `
import os, pty, select, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
while 0 not in select.select([0, terminal], [], [])[0]: os.read(terminal, 65536)
os.close(terminal)
print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`

test('commands cannot read the terminal, and closing it ends everything', async context => {
  requireProgram(context, 'python3')
  requireProgram(context, 'perl')
  const here = project()
  const model = await startModel([calls('bash', { command: 'read -r answer < /dev/tty' }), ...SCRIPT])
  const terminal = spawn('python3', ['-c', TERMINAL, process.execPath, BIN, ...EXEC], {
    cwd: here.cwd,
    env: { ...here.env, DEEPSEEK_BASE_URL: model.url },
  })
  onTestFinished(() => void terminal.kill('SIGKILL'))
  const pids = await recordedPids(here.cwd, 7)
  expect(JSON.stringify(model.requests[1].messages.at(-1))).toMatch(/\/dev\/tty: .*exit code 1/)
  terminal.stdin.end()
  const [printed] = await Promise.all([text(terminal.stdout), once(terminal, 'exit')])
  expect([printed.trim(), lastEnding(here).reason]).toEqual(['129', 'aborted'])
  expect(pids.filter(isAlive)).toEqual([])
})
