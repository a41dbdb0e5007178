// Runs a program on a pseudo-terminal, and joins that to its own stdin and stdout. So it works through any launcher.
import { randomUUID } from 'node:crypto'
import { createRequire } from 'node:module'
import type * as pty from '@lydell/node-pty'
import { SIZE } from './size.ts'

const [library = '', nodeOptions, ...argv] = process.argv.slice(2)
// So that `pkill node` in a command misses it.
process.title = 'dscode-terminal'

// Node drops what is still unread when a terminal closes. So a shell keeps it open, and reports the exit in the stream
// itself, by a code that draws nothing.
const MARK = `dscode-${randomUUID()}`
const KEEPER = `trap : INT QUIT; "$@"; printf '\\033_${MARK};%d;\\033\\\\' $?; exec sleep 600`
const EXIT = new RegExp(`${MARK};(\\d+);`)

function load(): typeof pty {
  try {
    return createRequire(`${library}/`)(library)
  } catch (error) {
    console.error(`No terminal can be made on this system, so nothing ran. Call it without tty. ${error}`)
    process.exit(126)
  }
}

function exit(code: number): void {
  process.stdout.write('', () => process.exit(code))
}

const env = { ...process.env, ...(nodeOptions && { NODE_OPTIONS: nodeOptions }) }
const terminal = load().spawn('/bin/sh', ['-c', KEEPER, 'sh', ...argv], { ...SIZE, name: 'xterm-256color', env })
let recent = ''
terminal.onData(text => {
  process.stdout.write(text)
  recent = recent.slice(-2 * MARK.length) + text
  const code = EXIT.exec(recent)?.[1]
  if (code) exit(Number(code))
})
terminal.onExit(({ exitCode, signal }) => exit(signal ? 128 + signal : exitCode))
process.stdin.setEncoding('utf8').on('data', (keys: string) => terminal.write(keys))
