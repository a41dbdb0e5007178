import type { Ending } from '../agent/api.ts'
import type { InputPart, Usage } from '../models/api.ts'
import type { Actor, Session } from '../sessions/api.ts'

/** @experimental One try at a goal, in a session and a copy of the workspace of its own. */
export interface Attempt {
  /** From 1. */
  number: number
  sessionId: string
  /** `error`: a turn failed, as when the provider did. `stopped`: it was not judged. */
  status: 'working' | 'passed' | 'failed' | 'error' | 'stopped'
  /** Why it did not pass. */
  reason?: string
  applied: boolean
  /** Relative to the workspace. */
  changedFiles: string[]
  /** Those of `changedFiles` that are tests, or that say how tests are run. */
  changedTests: string[]
  /** It changed installed packages, which no diff carries. */
  changedPackages: boolean
  /** Added and removed. */
  changedLines: number
  usage?: Usage
  /** The id that `dscode worktree` takes, while its copy is kept. */
  worktree?: string
}

/** @experimental */
export interface Contest {
  /** It must be idle. It gets a turn in which no model is asked, and the attempts are its children. */
  session: Session
  actor: Actor
  objective: string
  /** The message that starts each attempt. */
  opening: InputPart[]
  testCommand: string
  /** For each attempt. */
  maxTurns?: number
  count: number
  /** Applies the first that passes, and stops the rest. */
  first?: boolean
  /** Stops the attempts that still work. One that has passed is applied even so. */
  deadline?: AbortSignal
}

/** @experimental `completed` means that one passed, and that the workspace has its changes. */
export interface Verdict extends Ending {
  /** The last words of the one that won. */
  answer?: string
  /** None had passed by the deadline. */
  isLate?: boolean
}

/** @experimental */
export interface Attempts {
  run(contest: Contest): Promise<Verdict>
}

declare module '../sessions/api.ts' {
  interface EventData {
    /** @experimental All of them, after a change to any. */
    attempts: { attempts: Attempt[] }
  }
}

declare module '../../host/api.ts' {
  interface Services {
    attempts: Attempts
  }
}
