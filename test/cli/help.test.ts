import { spawnSync } from 'node:child_process'
import { expect, onTestFinished, test, vi } from 'vitest'
import { listCommands } from '../../cli/command-tree.ts'
import { commands } from '../../cli/commands.ts'
import { parse } from '../../cli/parse.ts'

const listed = listCommands(commands)
const parseLine = (argv: string[]) => parse(argv, () => {})

/** The arguments that bash gives to each `dscode` in a line. No other program can be found, and no file is opened. */
function argumentsIn(example: string) {
  const record = `PATH=/nonexistent; dscode() { printf '%s\\0' "$@" >&3; echo >&3; echo true; }`
  const script = `${record}\n${example.replace(/ [<>] \S+/g, '')}`
  const { output } = spawnSync('bash', ['-c', script], { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] })
  const lines = String(output[3]).split('\n').slice(0, -1)
  return lines.map(line => line.split('\0').filter(Boolean))
}

test('the help of every command and group has an example of it', () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  onTestFinished(() => log.mockRestore())
  for (const place of new Set(listed.flatMap(({ words }) => [words[0] ?? '', words.join(' ')]))) {
    log.mockClear()
    expect(parseLine([...place.split(' ').filter(Boolean), '--help'])).toBeUndefined()
    const [, examples] = log.mock.calls.join('\n').split('\nExamples:\n')
    expect(examples ?? '', place).toContain(`dscode ${place}`)
    expect(log.mock.calls.join('\n'), place).not.toMatch(/(--[\w-]+), \1\b/)
  }
})

test('every example parses, and runs the command that it is shown for', () => {
  for (const { command } of listed) {
    for (const example of command.examples) {
      const reached = argumentsIn(example).map(argv => parseLine(argv)?.command)
      expect(reached, example).toContain(command)
    }
  }
})

test.each([
  ['exce hello', 'exec'],
  ['sesion list', 'session'],
  ['session lsit', 'list'],
  ['completoin bash', 'completion'],
])('"dscode %s" suggests %s', (line, meant) => {
  expect(() => parseLine(line.split(' '))).toThrow(`Did you mean ${meant}?`)
})
