import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { project } from '../support/project.ts'

const IN_TERMINAL = 'import pty, sys; pty.spawn(sys.argv[1:])'
const SHELLS = {
  bash: { flags: ['--norc', '--noprofile'], setUp: 'source ../_dscode' },
  zsh: { flags: ['-f'], setUp: 'autoload compinit; compinit -D -u; source ../_dscode' },
}
const COMPLETED = {
  'sess\tunar\t': 'session unarchive',
  'exec --appr\t': 'exec --approve-all',
  'exec --permission read\t': 'exec --permission read-only',
  'exec --patch over\t': 'exec --patch overlay.yml',
  'session --json ren\t': 'session --json rename',
  '--conti\t': '--continue',
}

test.for(Object.entries(SHELLS))('Tab completes commands, flags, choices and files in %s', async (entry, context) => {
  const [shell, { flags, setUp }] = entry
  requireProgram(context, shell)
  requireProgram(context, 'python3')
  const p = project({ 'overlay.yml': '' })
  p.write('../_dscode', (await p.run(['completion', shell])).stdout)
  const env = { ...p.env, TERM: 'xterm' }
  const terminal = spawn('python3', ['-c', IN_TERMINAL, shell, ...flags, '-i'], { cwd: p.cwd, env })
  onTestFinished(() => void terminal.kill('SIGKILL'))
  terminal.stdout.resume()
  terminal.stdin.write(`${setUp}; dscode() { echo "$@" >> ../lines; }; : > ../lines\n`)
  await expect.poll(() => p.exists('../lines')).toBe(true)
  terminal.stdin.write([...Object.keys(COMPLETED).map(keys => `dscode ${keys}`), 'exit\n'].join('\n'))
  await once(terminal, 'exit')
  expect(p.read('../lines').trimEnd().split('\n')).toEqual(Object.values(COMPLETED))
})

test('another shell is refused', async () => {
  const { code, stderr } = await project().run(['completion', 'fish'])
  expect([code, stderr]).toEqual([1, expect.stringContaining('Choose bash or zsh.')])
})
