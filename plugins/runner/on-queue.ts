import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { commandFile } from '../../lib/package-root.ts'
import type { Outcome, Runner } from './api.ts'

type Request = Parameters<Runner['start']>[0]

/**
 * Has a worker do a job. A process of its own talks to the queue, so that the service loads none of that code, and so
 * that the job is cancelled even if the service is killed.
 */
export async function runOnQueue(home: string, { job, signal, onSession }: Request): Promise<Outcome> {
  const child = spawn(process.execPath, [commandFile, 'queue', 'run-automation', '--json'], {
    cwd: job.workspace,
    env: { ...process.env, DSCODE_HOME: home },
    // The channel carries nothing: its closing tells the child to cancel the job.
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    // A Ctrl-C must reach it only in that way.
    detached: true,
  })
  const stop = (): void => void (child.connected && child.disconnect())
  if (signal.aborted) stop()
  signal.addEventListener('abort', stop)
  child.stdin?.on('error', () => {}).end(JSON.stringify(job))
  const [output, complaint, [code, killedBy]] = await Promise.all([
    child.stdout ? text(child.stdout) : '',
    child.stderr ? text(child.stderr) : '',
    once(child, 'exit'),
  ]).finally(() => signal.removeEventListener('abort', stop))
  if (code !== 0) {
    const detail = complaint.replace(/^dscode: /gm, '').trim() || `Its process ended with ${killedBy ?? code}.`
    return { status: killedBy || code > 128 ? 'interrupted' : 'failed', detail }
  }
  const { sessionId, ...outcome } = JSON.parse(output) as Outcome & { sessionId?: string }
  if (sessionId) onSession(sessionId)
  return outcome
}
