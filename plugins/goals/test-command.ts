import { awaitCommand } from '../../kit/command-output.ts'
import { endOf } from '../../lib/cut.ts'
import type { Session } from '../sessions/api.ts'
import type { Evidence } from './api.ts'
import { ACTOR, type Dependencies } from './state.ts'

const KEPT_CHARACTERS = 8000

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
  const {
    code: exitCode,
    timedOut,
    printed,
  } = await awaitCommand(shell, {
    seconds: testTimeoutSeconds,
    // Twice what is kept, so that the last cut falls after masking and leaves no part of a secret.
    keptCharacters: 2 * KEPT_CHARACTERS,
    onOutput,
  })
  const evidence: Evidence = {
    command,
    passed: exitCode === 0 && !timedOut && !signal.aborted,
    exitCode,
    timedOut,
    sandboxed,
    durationMs: Date.now() - startedAt,
    output: endOf(secrets.mask(printed), KEPT_CHARACTERS),
  }
  if (!session.closed) session.append({ type: 'goal.evidence', actor: ACTOR, data: evidence })
  signal.throwIfAborted()
  return evidence
}

export function describeFailure({ exitCode, timedOut }: Evidence): string {
  const how = timedOut ? 'ran out of time' : exitCode === null ? 'was killed' : `failed with exit code ${exitCode}`
  return `The test command ${how}, so the goal stays open.`
}
