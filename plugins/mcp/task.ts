import { setTimeout as sleep } from 'node:timers/promises'
import { recordAt } from '../../lib/records.ts'
import type { Limit } from './calls.ts'

type Result = Record<string, unknown>
type Request = (method: string, params: Result, signal?: AbortSignal) => Promise<Result>

const POLL_MS = { least: 100, usual: 1000, most: 5000 }

/** Calls a tool as a task of the 2025-11-25 revision. Each sign of life renews the time limit. */
export async function runTask(request: Request, call: Result, { signal, renew }: Limit): Promise<Result> {
  let task = recordAt(await request('tools/call', { ...call, task: {} }, signal), 'task')
  const { taskId } = task
  signal.addEventListener('abort', () => void request('tasks/cancel', { taskId }).catch(() => {}))
  while (task.status === 'working') {
    renew()
    const wanted = Number(task.pollInterval) || POLL_MS.usual
    await sleep(Math.min(Math.max(wanted, POLL_MS.least), POLL_MS.most), undefined, { signal })
    task = await request('tasks/get', { taskId }, signal)
  }
  // This is also what lets a task that needs input ask for it.
  return request('tasks/result', { taskId }, signal)
}
