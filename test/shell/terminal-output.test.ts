import xterm from '@xterm/headless'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { asOnTerminal, TerminalOutput } from '../../lib/terminal-output.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'

test.each([
  ['\x1b[1;31mred\x1b[0m\tand\0plain\n', 'red\tand\0plain\n'],
  ['10%\r50%\r100%\ndone\r\n', '100%\ndone\n'],
  ['downloading\r\x1b[Kok', 'ok'],
  ['a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n', 'a 2\nb 2\n'],
  ['N\bNA\bA_\bM', 'NAM'],
  ['\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07\x1b(B', 'link'],
  ['first run\n\x1b[2J\x1b[Hsecond run', 'first run\nsecond run'],
  ['\x1b]never closed\nkept', 'never closed\nkept'],
  ['😀😀\rx', 'x😀'],
  [`${'long '.repeat(5000)}\r\nnext`, `${'long '.repeat(5000)}\nnext`],
])('case %#: output is collapsed the same however it is split', (printed, shown) => {
  expect(asOnTerminal(printed)).toBe(shown)
  const terminal = new TerminalOutput()
  expect([...printed].map(character => terminal.push(character)).join('') + terminal.flush()).toBe(shown)
})

test('text with no control codes passes unchanged', () => {
  const piece = fc.tuple(fc.constantFrom('\n', 'a', 'line\n', ' ', '😀\n'), fc.constantFrom(1, 2, 199, 200, 201, 5000))
  fc.assert(
    fc.property(fc.array(piece), pieces => {
      const texts = pieces.map(([text, times]) => text.repeat(times))
      const terminal = new TerminalOutput()
      return texts.map(text => terminal.push(text)).join('') + terminal.flush() === texts.join('')
    }),
    { seed: 1 },
  )
})

test('it agrees with a terminal emulator on redrawn text', async () => {
  const codes = ['A', '2A', 'K', '1K', '2K', 'J', '3G', '2C', 'D', 'F', '32m'].map(code => `\x1b[${code}`)
  const keys = fc.array(fc.constantFrom('ab', 'xyz', '\n', '\n', '\r', '\b', ...codes), { maxLength: 25, size: 'max' })
  const trimmed = (lines: string[]) =>
    lines
      .map(line => line.trimEnd())
      .join('\n')
      .trimEnd()
  for (const printed of fc.sample(keys, { numRuns: 150, seed: 1 }).map(list => list.join(''))) {
    const terminal = new xterm.Terminal({ cols: 100, rows: 30, convertEol: true, allowProposedApi: true })
    await new Promise(done => terminal.write(printed, done))
    const screen = Array.from({ length: 30 }, (_, row) => terminal.buffer.active.getLine(row).translateToString())
    expect(trimmed(asOnTerminal(printed).split('\n')), JSON.stringify(printed)).toBe(trimmed(screen))
  }
})

test('frames are collapsed before the cut, a cut falls between characters, and a coloured key is masked', async () => {
  const bar = String.raw`for i in $(seq 600); do printf '\r\033[32m[%-60s]\033[0m %s' '###' $i; done; echo`
  const bars = `${bar}; echo 'warning: the lock file is old' >&2; ${bar}`
  const here = project({ 'key.txt': `${API_KEY}\n`, 'emoji.txt': `a${'😀'.repeat(200_000)}b` })
  const run = await here.turn([
    calls('bash', { command: bars }),
    calls('bash', { command: bars, background: true }),
    calls('job', { action: 'read', id: 1, wait: 60 }),
    calls('bash', { command: 'cat emoji.txt' }),
    calls('bash', { command: 'grep --color=always test key.txt' }),
    says('Done.'),
  ])
  const [direct, , ofJob, emoji, key] = run.toolResults.map(({ output }) => output)
  const last = `[${'###'.padEnd(60)}] 600\n`
  expect(direct).toBe(`${last}warning: the lock file is old\n${last}`)
  expect(ofJob).toBe(`${direct}[job 1: exit code 0]`)
  expect(emoji).toMatch(/^a(😀)+\n\n\[\d+ characters omitted.*\n\n(😀)+b$/u)
  expect(key).not.toContain('0123456789abcdef')
})
