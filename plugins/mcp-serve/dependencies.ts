import type { Flags, Performance } from '../../kit/command-api.ts'
import type { OpenOptions } from '../agent/api.ts'
import type { ExecRecord, ResultRecord } from '../exec/api.ts'
import type { Actor } from '../sessions/api.ts'

export type Running = Pick<Performance<Flags>, 'host' | 'service' | 'isRunning' | 'session'>

export interface Task {
  /** Always a message, and never a slash command. */
  text: string
  actor: Actor
  /** Its override `approveAll` is the answer to every approval. */
  session: OpenOptions
  signal: AbortSignal
  onRecord(record: ExecRecord): void
}

/** Does a task as `exec` would, and closes its session. A failure is a result. */
export type RunTask = (running: Running, task: Task) => Promise<ResultRecord>
