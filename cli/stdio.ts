import { closeSync } from 'node:fs'
import { isatty } from 'node:tty'
import type { HostService } from '../host/api.ts'
import { plainText } from '../lib/terminal-text.ts'

const writeToStdout = process.stdout.write.bind(process.stdout)

let writeFailure: Error | undefined

export const stdout: HostService['stdout'] = {
  write(text) {
    writeToStdout(text, error => {
      writeFailure ??= error ?? undefined
    })
  },
  isTerminal: process.stdout.isTTY === true,
}

/** From here on only `stdout` above reaches the real one. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr)
}

export function printProblem(text: string): void {
  process.stderr.write(`dscode: ${plainText(text)}\n`)
}

/** Writes to a pipe are asynchronous, and exiting would cut them short. Returns the first failure of stdout. */
export async function drain(): Promise<Error | undefined> {
  await Promise.all([
    new Promise(resolve => writeToStdout('', resolve)),
    new Promise(resolve => process.stderr.write('', resolve)),
  ])
  return writeFailure
}

/** Node restores each terminal's modes as it exits, and aborts if the terminal has been closed meanwhile. */
export function closeDeadTerminalAtExit(): void {
  const terminals = [0, 1, 2].filter(descriptor => isatty(descriptor))
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor)
  })
}
