import type {} from '../agent/api.ts'

export interface ChildAgent {
  name: string
  task: string
  /** Absent for an external program. */
  sessionId?: string
  status: 'working' | 'done' | 'failed' | 'stopped'
  /** Its latest call, in a line. */
  activity?: string
}

declare module '../agent/api.ts' {
  interface SessionFacts {
    agents?: ChildAgent[]
  }
}

declare module '../sessions/api.ts' {
  interface LiveData {
    /** The `agents` fact has changed. */
    agents: Record<string, never>
  }
}
