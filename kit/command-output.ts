import { finished } from 'node:stream/promises'
import { endOf } from '../lib/cut.ts'
import { TerminalOutput } from '../lib/terminal-output.ts'
import { TIMED_OUT, within } from '../lib/time.ts'
import type { ProcessExit, RunningProcess } from '../plugins/processes/api.ts'

/** How long to wait for output after the command exits, when a child keeps the pipes open. */
const DRAIN_MS = 500

export interface CommandEnd extends ProcessExit {
  timedOut: boolean
  /** The end of what it printed, as a terminal would show it. */
  printed: string
}

/** Waits for a command up to its time limit, and then ends it with all that it started. */
export async function awaitCommand(
  running: RunningProcess,
  { seconds, keptCharacters, onOutput }: { seconds: number; keptCharacters: number; onOutput?(text: string): void },
): Promise<CommandEnd> {
  const terminal = new TerminalOutput()
  let printed = ''
  const drained = [running.stdout, running.stderr].map(stream => {
    stream.setEncoding('utf8').on('data', (text: string) => {
      printed = endOf(printed + terminal.push(text), keptCharacters)
      onOutput?.(text)
    })
    return finished(stream).catch(() => {})
  })
  const timedOut = (await within(seconds * 1000, running.exited)) === TIMED_OUT
  await within(DRAIN_MS, Promise.all(drained))
  await running.kill()
  return { ...(await running.exited), timedOut, printed: printed + terminal.flush() }
}
