import { execFileSync, spawn } from 'node:child_process'
import { join } from 'node:path'
import type { Writable } from 'node:stream'
import xterm from '@xterm/headless'

export interface TerminalOptions {
  cwd: string
  env: Record<string, string | undefined>
  columns?: number
  rows?: number
}

const RELAY = join(import.meta.dirname, 'pty-relay.py')

let python: string | undefined

/** `python3` may be a version manager's script, which takes longer to start than the interpreter does. */
function interpreter() {
  python ??= execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim()
  return python
}

/** A command in a real pseudo-terminal, whose screen a terminal emulator keeps. It needs python3. */
export function openTerminal(command: readonly string[], { cwd, env, columns = 80, rows = 24 }: TerminalOptions) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, scrollback: 5000 })
  const relay = spawn(interpreter(), ['-IS', RELAY, String(columns), String(rows), ...command], {
    cwd,
    env: { TERM: 'xterm-256color', ...env },
    stdio: ['pipe', 'pipe', 'inherit', 'pipe'],
  })
  const type = (keys: string) => void relay.stdin?.write(keys)
  const state = { bytes: '', title: '' }
  relay.stdin?.on('error', () => {})
  relay.stdout?.setEncoding('utf8').on('data', text => {
    state.bytes += text
    emulator.write(text)
  })
  // Its answers to a program's queries.
  emulator.onData(type)
  emulator.onTitleChange(title => {
    state.title = title
  })

  function text(buffer = emulator.buffer.active) {
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row)?.translateToString(true))
    return lines.map(line => line?.trimEnd()).join('\n')
  }

  /** Settles as soon as the screen passes the check, and fails with a picture of it otherwise. */
  function until(check: (screen: string) => boolean, wanted = String(check), timeoutMs = 30_000) {
    return new Promise<void>((resolve, reject) => {
      const look = () => {
        // A frame can arrive in pieces, and half of one lacks rows that are about to come back.
        if (emulator.modes.synchronizedOutputMode || !check(text())) return
        clearTimeout(timer)
        watching.dispose()
        resolve()
      }
      const timer = setTimeout(() => reject(new Error(`Waited for ${wanted}, and saw:\n${text()}`)), timeoutMs)
      const watching = emulator.onWriteParsed(look)
      look()
    })
  }

  return {
    emulator,
    state,
    type,
    text,
    until,
    shows: (wanted: string | RegExp) =>
      until(screen => (typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen)), String(wanted)),
    hides: (unwanted: string) => until(screen => !screen.includes(unwanted), `the end of ${unwanted}`),
    resize(newColumns: number, newRows: number) {
      emulator.resize(newColumns, newRows)
      ;(relay.stdio[3] as Writable).write(`${newColumns} ${newRows}\n`)
    },
    /** As closing its window would. */
    hangUp: () => void relay.stdin?.end(),
    /** The command's exit code, once all of its output is on the screen. */
    exited: new Promise<number | null>(resolve => relay.on('close', code => emulator.write('', () => resolve(code)))),
  }
}

export type TestTerminal = ReturnType<typeof openTerminal>
