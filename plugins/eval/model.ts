// The data that the parts of an evaluation share.

/** What an agent is asked to do, and how its work is judged. */
export interface Task {
  /** Unique in its suite, such as `fix-parser` or `go/bowling`. */
  id: string
  instruction: string
  /** A hash of its files, so that a result is never kept for a task that has changed since. */
  fingerprint: string
  /** Puts the starting files in an empty folder. Neither the tests nor the solution are among them. */
  prepare(workspace: string): Promise<void>
  /** Why it cannot be run, if so. Its trials are `broken-task`, and need no agent. */
  problem?: string
  /** A test command that the agent may see, for `loop --attempts`. It never runs the hidden tests. */
  testCommand?: string
  /** The folders that hold its tests or its solution, which the agent must not read. */
  secretFolders: string[]
  /** How long its tests may take. */
  judgeSeconds: number
  /** Puts back, in a finished workspace, the installed packages that its tests run on. */
  restore?(workspace: string): Promise<void>
  /** Makes a new folder that holds `test.sh` and its files. */
  stageTests(folder: string): Promise<void>
  /** The same for `solve.sh`. Left out if the task has no solution. */
  stageSolution?(folder: string): Promise<void>
  /** Further folders that its tests may read. */
  readable?: string[]
}

/** `broken`: the tests could not judge the work. */
export interface Verdict {
  outcome: 'passed' | 'failed' | 'broken'
  /** The end of the tests' output, or why the task is broken. */
  detail: string
}

/** One way to run the agent. */
export interface Setup {
  /** Unique in a run, and as short as tells it from the others. */
  name: string
  model?: string
  agent?: string
  /** The path of an overlay. */
  patch?: string
  attempts?: number
}

/** Only `solved` and `wrong` say anything about a set-up. */
export type TrialStatus = 'solved' | 'wrong' | 'provider-failure' | 'broken-task'

/** One run of one set-up on one task. Its figures include sub-agents and attempts. */
export interface Trial {
  setup: string
  task: string
  /** From 1. */
  repeat: number
  status: TrialStatus
  /** Why it was not solved. */
  detail?: string
  /** Left out if no session was opened. */
  sessionId?: string
  /** In US dollars. Left out if the model has no price. */
  cost?: number
  /** They include `cachedTokens`. */
  inputTokens: number
  cachedTokens: number
  outputTokens: number
  /** The model's replies. */
  steps: number
  /** The agent's time, without the judging. */
  seconds: number
  /** How many calls of each tool failed. */
  failedCalls: Record<string, number>
}
