// Runs a program on a pseudo-terminal, and joins that to its own stdin and stdout. So it works through any launcher.
import { createRequire } from 'node:module'
import type * as pty from '@lydell/node-pty'
import { SIZE } from './size.ts'

const [library = '', nodeOptions, program = '', ...args] = process.argv.slice(2)
// So that `pkill node` in a command misses it.
process.title = 'dscode-terminal'

function load(): typeof pty {
  try {
    return createRequire(`${library}/`)(library)
  } catch (error) {
    console.error(`No terminal can be made on this system, so nothing ran. Call it without tty. ${error}`)
    process.exit(126)
  }
}

const env = { ...process.env, ...(nodeOptions && { NODE_OPTIONS: nodeOptions }) }
const terminal = load().spawn(program, args, { ...SIZE, name: 'xterm-256color', env })
terminal.onData(text => process.stdout.write(text))
terminal.onExit(({ exitCode, signal }) =>
  process.stdout.write('', () => process.exit(signal ? 128 + signal : exitCode)),
)
process.stdin.setEncoding('utf8').on('data', (keys: string) => terminal.write(keys))
