import { finished } from 'node:stream/promises'
import { endOf } from '../../lib/cut.ts'
import { TerminalOutput } from '../../lib/terminal-output.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Evidence } from './api.ts'
import { ACTOR, type Dependencies } from './state.ts'

const KEPT_CHARACTERS = 8000
/** How long to wait for output after the command exits, when a child keeps the pipes open. */
const DRAIN_MS = 500

export interface TestRun {
  session: Session
  command: string
  signal: AbortSignal
  onOutput?(text: string): void
}

/** It is the user's own command, so nobody is asked. A fresh shell keeps the model's folder and exports out of it. */
export async function runTestCommand(
  deps: Dependencies,
  { session, command, signal, onOutput }: TestRun,
): Promise<Evidence> {
  const { processes, secrets, testTimeoutSeconds } = deps
  const startedAt = Date.now()
  const sandboxed = await processes.isSandboxed(session)
  const shell = await processes.start({
    argv: ['bash', '--norc', '-c', `exec 2>&1; ${command}`],
    cwd: session.cwd,
    policy: 'sandbox',
    reopenableStdout: true,
    label: command,
    session,
    signal,
  })
  const terminal = new TerminalOutput()
  let printed = ''
  const drained = [shell.stdout, shell.stderr].map(stream => {
    stream.setEncoding('utf8').on('data', (text: string) => {
      // Twice what is kept, so that the last cut falls after masking and leaves no part of a secret.
      printed = endOf(printed + terminal.push(text), 2 * KEPT_CHARACTERS)
      onOutput?.(text)
    })
    return finished(stream).catch(() => {})
  })
  const timedOut = (await within(testTimeoutSeconds * 1000, shell.exited)) === TIMED_OUT
  await within(DRAIN_MS, Promise.all(drained))
  await shell.kill()
  const { code: exitCode } = await shell.exited
  const evidence: Evidence = {
    command,
    passed: exitCode === 0 && !timedOut && !signal.aborted,
    exitCode,
    timedOut,
    sandboxed,
    durationMs: Date.now() - startedAt,
    output: endOf(secrets.mask(printed + terminal.flush()), KEPT_CHARACTERS),
  }
  if (!session.closed) session.append({ type: 'goal.evidence', actor: ACTOR, data: evidence })
  signal.throwIfAborted()
  return evidence
}

export function describeFailure({ exitCode, timedOut }: Evidence): string {
  const how = timedOut ? 'ran out of time' : exitCode === null ? 'was killed' : `failed with exit code ${exitCode}`
  return `The test command ${how}, so the goal stays open.`
}
