import { openTerminal, type TestTerminal } from '../../test/support/terminal.ts'
import type { Seat } from './scenario.ts'

/**
 * Runs `work` with a contestant's terminal UI in a pseudo-terminal of 100x30. The terminal is ready, with its own echo
 * off, before `launchedAt`, so only the contestant is timed.
 */
export async function inTerminal<T>(
  { interactive, cwd, env }: Seat,
  args: string[],
  work: (terminal: TestTerminal, launchedAt: number) => Promise<T>,
): Promise<T> {
  const held = ['sh', '-c', 'stty -echo; echo ready; read line; exec "$@"', 'sh', ...interactive, ...args]
  const terminal = openTerminal(held, { cwd, env, columns: 100, rows: 30 })
  try {
    await terminal.shows('ready')
    terminal.type('\n')
    return await work(terminal, performance.now())
  } finally {
    terminal.hangUp()
    await terminal.exited
  }
}
