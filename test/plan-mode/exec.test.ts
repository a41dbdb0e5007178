import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const bash = (command: string, more = {}) => calls('bash', { command, ...more })

test.each([[[]], [['--permission', 'danger-full-access']]])(
  'exec --plan %j prints a plan and changes nothing; a resume carries it out on the same prefix',
  async flags => {
    const here = project({ 'a.txt': 'old\n' })
    const script = [
      calls('write', { path: 'b.txt', content: 'x' }),
      bash('cp a.txt /tmp/copy; sh -c "$(echo "echo new > a.txt")"'),
      bash('touch c.txt', { escalate: true }),
      bash('cat /tmp/copy'),
      says('1. Change a.txt.'),
    ]
    const planned = await here.turn(script, ['--plan', ...flags])
    expect(planned.toolResults.map(({ output }) => output)).toEqual([
      expect.stringMatching(/^Denied: Plan mode is on/),
      expect.stringMatching(/Read-only file system\n.*\n\[Plan mode is on[^\n]*$/),
      expect.stringMatching(/^Denied: In plan mode a command runs only in a sandbox/),
      'old\n',
    ])
    expect([planned.code, planned.result.text, planned.result.changedFiles]).toEqual([0, '1. Change a.txt.', []])
    expect([here.read('a.txt'), here.exists('b.txt'), here.exists('c.txt')]).toEqual(['old\n', false, false])

    const done = await here.run(['exec', '--continue', ...flags], { script: [bash('echo new > a.txt'), says('Done.')] })
    expect([done.code, here.read('a.txt')]).toEqual([0, 'new\n'])
    const [before, after] = [planned.model.requests.at(-1), done.model.requests[0]]
    expect({ ...after, messages: after.messages.slice(0, before.messages.length) }).toEqual(before)
    expect(JSON.stringify(after.messages.slice(before.messages.length))).toMatch(/Carry out your plan.*mode is off/)
    expect(JSON.stringify(after.tools)).not.toContain('ask_user')
  },
)
