import type { Child } from './child-records.ts'

export interface Outcome {
  status: Exclude<Child['status'], 'working'>
  /** Its last words. */
  answer: string
  /** Why it did not finish. */
  problem?: string
}

/** A child that is ready to work: a session, or an external program. */
export interface Worker {
  sessionId: string | null
  /** Settles once nothing of it is running any more. Aborting stops it. */
  work(options: { text: string; signal: AbortSignal; onActivity(line: string): void }): Promise<Outcome>
  /** False if it can no longer hear, or never could. */
  steer(text: string): boolean
}
