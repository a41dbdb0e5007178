// What travels in the queue. Anyone who can write there may have made it, so whoever reads it validates it.
import type { Usage } from '../models/api.ts'
import type { RunOptions } from '../runner/api.ts'

/** Each stands for the flag of `dscode loop` with the like name. */
export interface JobOptions extends RunOptions {
  agent?: string
  attempts?: number
  first?: boolean
  fallbackModels?: string[]
  /** Tokens, or `auto`. */
  context?: number | string
  verify?: boolean
  appendSystemPrompt?: string
  skills?: string[]
}

export interface JobRequest {
  /** A git URL, without a password or token. */
  repo: string
  /** A commit, branch or tag. Left out, it is the remote's `HEAD`. */
  commit?: string
  /** Where the agent works, from the top of the repository. */
  folder?: string
  goal: string
  options: JobOptions
  /** A new branch to push once the goal is met. */
  push?: string
  /** Set if an automation submitted it. `event` is untrusted data for the model. */
  automation?: { id: string; event?: string }
}

/** All but the first two are final. `blocked`: the agent stopped short of the goal. */
export type JobStatus = 'queued' | 'running' | 'completed' | 'blocked' | 'failed' | 'cancelled' | 'interrupted'

/** Small enough to list by the thousand. */
export interface JobResult {
  status: Exclude<JobStatus, 'queued' | 'running'>
  /** Why it has that status, or the last answer of a completed job. */
  detail: string
  /** Set if it failed at the run's time limit, or at the model's limit of output. */
  limit?: 'timeout' | 'max-tokens'
  /** The commit that the patch applies to. */
  base?: string
  usage?: Usage
  sessionId?: string
  changedFiles?: string[]
  pushed?: { branch: string; commit: string }
}

/** The large parts of a result. */
export interface Artifacts {
  /** As `git diff --binary` writes it. */
  patch?: Buffer
  /** As `history.pack` writes it. */
  log?: Buffer
}

/** A job in a worker's hands. */
export interface Assignment {
  id: string
  /** As it was in the queue, and not yet validated. */
  request: unknown
  /** Aborts when the job is cancelled, the worker stops, or the job may no longer be this worker's. */
  signal: AbortSignal
  /** A line for those who watch the job. */
  report(line: string): void
  /** Asks the database now. Throws unless the job is still this worker's and is not cancelled. */
  confirm(): Promise<void>
}

/** Settles soon after the signal aborts, with what has been done until then. */
export type PerformJob = (assignment: Assignment) => Promise<JobResult & Artifacts>
