// Every command here is bounded in itself, so it is harmless even if no cap works.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bash, requireSandbox, unattended } from '../sandbox/support.ts'
import { calls, project } from '../support/project.ts'

const CAPS = [{ id: 'processes', config: { maxMemoryMb: 100, maxProcesses: 30 } }]
const hold = (megabytes: number, then: string) => `perl -e '$x = "x"; $x x= ${megabytes} * 2**20; ${then}'`
const SLEEPERS = 'for n in $(seq 50); do (setsid sleep 300 &); done'
const MEMORY = /more than 100 MB of memory.*processes\.maxMemoryMb/
const PROCESSES = /more than 30 processes and threads.*processes\.maxProcesses/

test.for([
  ['in the sandbox', []],
  ['with no sandbox', ['--sandbox', 'external']],
] as const)('%s, a command past a cap is ended alone, and the cap is named', async ([, flags], context) => {
  requireSandbox(context)
  const here = project()
  const { outputs, notices } = await unattended(
    here,
    [
      bash('sleep 300', { background: true }),
      `${hold(60, 'sleep 300')} & ${hold(60, 'sleep 300')}; echo survived`,
      `${SLEEPERS}; sleep 300; echo survived`,
      `${hold(150, 'sleep 300; open F, ">survived"')} & echo $! > left`,
      `while grep -qs '^State:.[^Z]' /proc/$(cat left)/status; do sleep 0.05; done`,
      calls('job', { action: 'list' }),
    ],
    [...flags, ...here.patch(CAPS)],
  )
  expect(outputs[1]).toMatch(MEMORY)
  expect(outputs[2]).toMatch(PROCESSES)
  expect([outputs.join().includes('survived'), here.exists('survived')]).toEqual([false, false])
  expect(notices).toMatch(/Ended "perl[^\n]*150[^\n]*more than 100 MB/)
  expect(outputs[5]).toContain('1 (running)')
})

test('shared pages count once, and the kernel is told to end and refuse commands first', async context => {
  requireSandbox(context)
  const here = project()
  const { outputs, notices } = await unattended(
    here,
    [
      bash(hold(60, 'fork; fork; mkdir "sharer-$$"; sleep 300'), { background: true }),
      // Every command is counted in one pass, so the end of this one shows that the four sharers were counted too.
      `until [ "$(ls | grep -c sharer)" = 4 ]; do sleep 0.02; done; ${hold(150, 'sleep 300')}`,
      calls('job', { action: 'list' }),
      'cat /proc/self/oom_score_adj',
      'test "$(ulimit -S -u)" != "$(ulimit -H -u)" && echo lowered',
    ],
    here.patch(CAPS),
  )
  const score = Math.min(Number(readFileSync('/proc/self/oom_score_adj', 'utf8')) + 500, 1000)
  expect(outputs[1]).toMatch(MEMORY)
  expect(outputs[2]).toContain('1 (running)')
  expect(notices).not.toMatch(/Ended .*fork; fork/)
  expect(outputs.slice(3)).toEqual([String(score), 'lowered'])
})

test.runIf(process.platform === 'linux')('doctor gives the caps that are in force', async () => {
  const here = project({ '../dscode-home/config.yml': JSON.stringify(CAPS) })
  expect((await here.run(['doctor'])).stdout).toMatch(/^ok +caps +.*100 MB of memory, or 30 processes/m)
})
