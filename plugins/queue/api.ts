// Anyone who can write to the queue may have made what travels in it, so whoever reads that validates it.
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

export type ArtifactName = 'patch' | 'log'

/** Why there is no `bytes`, as a sentence, is in `missing`. */
export type ArtifactState = { bytes: number; missing?: undefined } | { bytes?: undefined; missing: string }

/** A job as its latest run left it. Its texts come from whoever can write to the queue. */
export interface QueuedJob extends Partial<Omit<JobResult, 'status'>> {
  id: string
  queue: string
  status: JobStatus
  /** 1, and one more for each retry. */
  run: number
  /** Left out if it cannot be read. The job has then failed, and `detail` says why. */
  request?: JobRequest
  /** It is running, and its worker has been asked to stop. */
  isCancelling?: boolean
  worker?: string
  submittedAt: number
  startedAt?: number
  endedAt?: number
  /** Only those that the run made. */
  artifacts: Partial<Record<ArtifactName, ArtifactState>>
}

export interface Submission {
  request: JobRequest
  /** The same id and request give the same job. With another request, it is an error. */
  requestId?: string
}

export interface WorkOptions {
  perform: PerformJob
  concurrency: number
  /** A line for whoever runs the worker. */
  print(line: string): void
}

export interface RunningWorker {
  /** Takes no more jobs, and settles when those in hand have ended. */
  drain(): Promise<void>
  /** The same, but ends them as interrupted, with what they have done. */
  interrupt(): Promise<void>
}

/** One named queue. Each `id` may be a unique prefix. Failures are `DscodeError`s that hold no password. */
export interface JobQueue {
  readonly name: string
  /** In the order given. If one is refused, none is submitted. */
  submit(submissions: Submission[]): Promise<(QueuedJob & { isNew: boolean })[]>
  /** Newest first. `total` counts all that match. */
  list(filter?: { statuses?: JobStatus[]; offset?: number; limit?: number }): Promise<{
    jobs: QueuedJob[]
    total: number
  }>
  get(id: string): Promise<QueuedJob>
  /** Gives every line from the first, and settles when the job has ended. It outlasts a restart of the database. */
  follow(id: string, options?: { onLine?(line: string): void; signal?: AbortSignal }): Promise<QueuedJob>
  /** A running job stops within seconds. One that has ended is returned as it is. */
  cancel(id: string): Promise<QueuedJob>
  /** Starts a new run under the same id. Throws for a job that is queued, running or completed. */
  retry(id: string): Promise<QueuedJob>
  /** Undefined if the run made none. Throws, with the reason, if it was too large or has expired. */
  artifact(id: string, name: ArtifactName): Promise<Buffer | undefined>
  /** How many workers are connected to it now. */
  workers(): Promise<number>
  work(options: WorkOptions): Promise<RunningWorker>
}

/** @experimental Jobs for workers, in the PostgreSQL that `DSCODE_QUEUE_URL` names. */
export interface Queues {
  /** Connects on first use, until the Host stops. The name is `default` if left out. */
  open(name?: string): Promise<JobQueue>
}

declare module '../../host/api.ts' {
  interface Services {
    queue: Queues
  }
}
